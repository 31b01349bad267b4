"""One Kotlin file, compiled to a JAR that includes the Kotlin runtime."""

import os

from tulips.players.toolchains import Job


def compile_source(job: Job) -> None:
    jar = os.path.join(job.output_directory, "bot.jar")
    job.run([job.tool, job.main_path, *job.flags, "-include-runtime", "-d", jar])
