"""TypeScript, compiled to JavaScript files beside the snapshot's sources."""

import os

from tulips.players.languages import RUNTIME_DIRECTORY
from tulips.players.toolchains import Dependencies, Job
from tulips.players.tracing import select_user_files


def list_dependencies(job: Job) -> Dependencies:
    argv = [job.tool, *job.flags, "--noLib", "--listFilesOnly", job.main_path]
    # tsc lists the files even if it reports errors, which the build then shows.
    lines = job.try_run(argv, job.output_directory).stdout.splitlines()
    paths = (os.path.join(job.output_directory, line) for line in lines)
    return Dependencies(sorted(select_user_files(paths)))


def compile_source(job: Job) -> None:
    declarations = os.path.join(RUNTIME_DIRECTORY, "node_globals.d.ts")
    options = ["--lib", "es2022", "--skipLibCheck", "--inlineSourceMap", *job.flags]
    job.run([job.tool, *options, declarations, job.main_path])
