"""C and C++, with gcc or clang."""

import hashlib
import logging
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from tulips._text import escape_control_characters
from tulips.players.languages import CPP, RUNTIME_DIRECTORY, C
from tulips.players.model import Source
from tulips.players.toolchains import SNAPSHOT_VARIABLE, Dependencies, Job, parse_makefile_rules

OPTIMIZE_PRAGMA = '#pragma GCC optimize("O3,inline")'
# CodinGame also links libcrypt, which many systems lack. `build -lcrypt FILE` adds it.
_LIBRARIES = ["-pthread", "-lm", *["-ldl"] * (sys.platform == "linux")]
_LINE_BUFFERING_SOURCE = os.path.join(RUNTIME_DIRECTORY, "line_buffering.c")


def get_translation_units(source: Source) -> list[str]:
    """Return the original paths of the files that are compiled and linked, the main file first."""
    prefix = SNAPSHOT_VARIABLE + "/"
    names = [flag.removeprefix(prefix) for flag in source.flags if flag.startswith(prefix)]
    return [os.path.normpath(Path(source.origin, name)) for name in (source.snapshot.main, *names)]


def list_dependencies(job: Job) -> Dependencies:
    # `-MM` omits the headers in these directories, but not those in CPATH.
    variable = "CPLUS_INCLUDE_PATH" if job.language is CPP else "C_INCLUDE_PATH"
    environment = dict(job.environment)
    search_path = filter(None, (environment.get("CPATH"), environment.pop(variable, None)))
    job = job._replace(environment=environment | {"CPATH": os.pathsep.join(search_path)})
    result = job.run(_create_argv(job, [job.main_path], "-MM", "-v"), job.working_directory)
    files, units = parse_makefile_rules(result.stdout, job.working_directory), []
    if any(_find_implementations(job, files)) and not _links_alone(job):
        while unit := next(_find_implementations(job, files), None):
            rules = job.run(_create_argv(job, [unit], "-MM"), job.working_directory).stdout
            files += parse_makefile_rules(rules, job.working_directory)
            units.append(unit)
    search_list = result.stderr.partition('#include "..."')[2].partition("End of search")[0]
    directories = [
        os.path.normpath(os.path.join(job.working_directory, line.strip()))
        for line in search_list.splitlines()
        if line.startswith(" ")
    ]
    used = [path for path in directories if any(Path(file).is_relative_to(path) for file in files)]
    flags = [*(("-I", directory) for directory in used), *(("", unit) for unit in units)]
    return Dependencies(sorted(set(files)), flags)


def compile_source(job: Job) -> list[str]:
    if [flag for flag in job.flags if flag.startswith(("-O", "-fsanitize"))] == ["-O0"]:
        if not _has_optimize_pragma(job):
            _warn_unoptimized(job)
        elif "clang" in job.version:
            # clang ignores the pragma, which on CodinGame's gcc has about this effect.
            job = job._replace(flags=[*job.flags, "-O2"])
    options = ("-MMD", "-MF", "-", f"-ffile-prefix-map={job.root}=.", *_LIBRARIES)
    argv = _create_argv(
        job, [job.main_path, _LINE_BUFFERING_SOURCE], *options, "-o", job.executable_path
    )
    return parse_makefile_rules(job.run(argv, job.working_directory).stdout, job.working_directory)


def _create_argv(job: Job, paths: list[str], *options: str) -> list[str]:
    """The flags follow the sources, because a library must. `-x` overrides the extension."""
    language = "c++" if job.language is CPP else "c"
    return [job.tool, "-x", language, *paths, "-x", "none", *job.flags, *options]


def _find_implementations(job: Job, files: list[str]) -> Iterator[str]:
    """Yield the source files, other than `files`, that have the stem of one of `files`."""
    for header in map(Path, files):
        if header.suffix not in (*job.language.extensions, *C.extensions):
            for directory in (header.parent, Path(job.main_path).parent):
                for extension in (*job.language.extensions, *C.extensions):
                    path = directory / (header.stem + extension)
                    if str(path) not in files and path.is_file():
                        yield str(path)


def _links_alone(job: Job) -> bool:
    """A file with the stem of a header may also be another bot, or a test with its own `main`."""
    argv = _create_argv(job, [job.main_path], *_LIBRARIES, "-o", job.executable_path)
    return job.try_run(argv, job.working_directory).returncode == 0


def _has_optimize_pragma(job: Job) -> bool:
    output = job.run(_create_argv(job, [job.main_path], "-E", "-P"), job.working_directory).stdout
    return any(line.lstrip().startswith("#pragma GCC optimize") for line in output.splitlines())


def _warn_unoptimized(job: Job) -> None:
    """Warn once for each original path."""
    digest = hashlib.sha256(os.fsencode(job.original_path)).hexdigest()[:20]
    marker = Path(job.cache_directory, f"{digest}.warned")
    if not marker.exists():
        name = escape_control_characters(os.path.basename(job.main))
        logging.getLogger(__name__).warning(
            f"note: {name} runs unoptimized (-O0), as it would on CodinGame; "
            f"for speed, start it with {OPTIMIZE_PRAGMA}"
        )
    marker.touch()
