"""Java, whose main class is `Player` in a file of any name."""

import os
import re
from codecs import BOM_UTF8
from pathlib import Path

from tulips.players.toolchains import BuildError, Dependencies, Job

_PARSED_FILE_PATTERN = r"(?m)^\[parsing started (\w+)\[(.*)\]\]$"


def list_dependencies(job: Job) -> Dependencies:
    staging_directory, directory = _get_staging_directory(job), os.path.dirname(job.main_path)
    log = _run_javac(job, "-verbose")
    files = []
    # The first file is the staged copy of the main file.
    for kind, path in re.findall(_PARSED_FILE_PATTERN, log)[1:]:
        path = os.path.join(*path.rsplit(":", 1)) if kind == "DirectoryFileObject" else path
        files.append(os.path.normpath(path.replace(staging_directory, directory)))
    return Dependencies(files)


def compile_source(job: Job) -> None:
    _run_javac(job)
    if not Path(job.output_directory, "classes", "Player.class").exists():
        raise job.create_error("Java needs a class Player, in no package")


def _get_staging_directory(job: Job) -> str:
    return os.path.join(job.output_directory, "staging")


def _run_javac(job: Job, *options: str) -> str:
    """javac rejects a byte order mark, and a public class in a file with another name."""
    main, staging_directory = Path(job.main_path), Path(_get_staging_directory(job))
    staging_directory.mkdir()
    for path in filter(Path.is_file, main.parent.glob("*.java")):
        if path != main and (data := path.read_bytes()).startswith(BOM_UTF8):
            (staging_directory / path.name).write_bytes(data.removeprefix(BOM_UTF8))
    source_path = os.pathsep.join(map(str, (staging_directory, main.parent)))
    classes = os.path.join(job.output_directory, "classes")
    argv = [job.tool, "-J-Duser.language=en", "-cp", classes, "-sourcepath", source_path]
    argv += ["-d", classes, *job.flags, *options]
    errors: list[BuildError] = []
    for staged in (staging_directory / "Player.java", staging_directory / f"{main.stem}.java"):
        staged.write_bytes(main.read_bytes().removeprefix(BOM_UTF8))
        result = job.try_run([*argv, str(staged)], job.working_directory)
        if result.returncode == 0:
            return result.stderr
        output = result.stderr.replace(str(staged), str(main))
        lines = output.replace(str(staging_directory), str(main.parent)).splitlines(keepends=True)
        errors.append(job.create_error("".join(line for line in lines if line[0] != "[")))
        if "should be declared in a file named" not in output:
            break
        staged.unlink()
    raise errors[-1]
