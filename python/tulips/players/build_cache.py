"""A per-user cache of builds and dependency lists.

An entry is named by a hash of all its inputs. A manifest records the size and times of its files,
and is checked before every game, so an entry that was damaged or modified is built again.
"""

import functools
import hashlib
import json
import os
import shutil
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from tulips._engine import __version__
from tulips._storage.atomic import write_atomically
from tulips.players.environment import DEBUG_CHANGES, SOURCE_CHANGES, Changes, add_runtime_hooks
from tulips.players.languages import RUNTIME_DIRECTORY, Language
from tulips.players.model import Source
from tulips.players.toolchains import SNAPSHOT_VARIABLE, Dependencies, Job, find_tool, run_tool

MAX_UNUSED_SECONDS = 30 * 24 * 3600
# Tuning a define builds thousands of variants. Entries used within the minimum time always stay.
MAX_ENTRY_COUNT, MIN_UNUSED_SECONDS = 1000, 600
# A league starts the referee for every game, which must not wait for the compiler each time.
_VERSION_LIFETIME_SECONDS = 60
_VERSION_SELECTORS = ("JAVA_HOME", "RUSTUP_TOOLCHAIN", "GOTOOLCHAIN", "DEVELOPER_DIR")
_MANIFEST_FILE = "manifest.json"
_SOURCE_DIRECTORY = "source"


class Launch(NamedTuple):
    argv: tuple[str, ...]
    environment: Changes
    build_directory: str | None


def get_cache_directory() -> str:
    from platformdirs import user_cache_dir

    return os.path.abspath(os.path.join(user_cache_dir("tulips", appauthor=False), "builds"))


def prepare_launch(source: Source, in_place: bool = False) -> Launch:
    """Build `source` if necessary, and return how to start it. `in_place` skips the snapshot."""
    language, entry = source.language, None if in_place else build(source)
    root = os.path.join(entry, _SOURCE_DIRECTORY) if entry else source.origin
    main, extension = os.path.splitext(source.snapshot.main)
    tool = find_tool(source.name, language, language.tools)
    values = {"tool": tool, "build": entry, "source": root, "runtime": RUNTIME_DIRECTORY}
    argv = []
    for template in language.run.split():
        if template == "{flags}":
            argv += _split_flags(source)[1]
        else:
            argv.append(template.format(main=main, extension=extension, **values))
    if not os.path.isabs(argv[0]):
        # A runtime must be as new as its compiler, which the first one on the PATH may not be.
        sibling = shutil.which(argv[0], path=os.path.dirname(os.path.realpath(tool)))
        argv[0] = sibling or find_tool(source.name, language, (argv[0],))
    changes = SOURCE_CHANGES | (DEBUG_CHANGES if source.debug else {}) | dict(source.environment)
    if language.is_interpreted:
        changes = add_runtime_hooks(changes, language)
        changes |= {"TULIPS_SNAPSHOT": root, "TULIPS_ORIGIN": source.origin}
    return Launch((*argv, *source.arguments), changes, entry)


def get_compiler_argv(source: Source) -> list[str]:
    """Return the compiler and its options for the original files, to run in `source.directory`."""
    job = _create_job(source, source.origin)
    return [job.tool, *(flag for flag in job.flags if not flag.startswith(job.root + "/"))]


def build(source: Source) -> str:
    """Return the directory of an intact build of `source`. Raise `BuildError` if it fails."""
    # A flag may name a library, which no dependency list has.
    flag_files = [_get_signature(os.path.join(source.directory, flag)) for flag in source.flags]
    entry = _get_cache_path(source.snapshot.digest, _describe_settings(source), flag_files)
    if not _verify_entry(entry):
        from filelock import FileLock

        # A league starts several referees at once.
        with _open_scratch_directory(source.name) as scratch, FileLock(entry + ".lock"):
            if not _verify_entry(entry):
                _evict_stale_entries()
                _compile(source, output_directory := os.path.join(scratch, "new"))
                if os.path.lexists(entry):
                    os.rename(entry, os.path.join(scratch, "damaged"))
                os.rename(output_directory, entry)
    _touch(entry)
    return entry


def list_dependencies(source: Source) -> Dependencies:
    """Return what the toolchain reports for the original main file of `source`."""
    job = _create_job(source, source.origin)
    path = _get_cache_path(job.main_path, source.directory, _describe_settings(source)) + ".json"

    def describe_state(dependencies: Dependencies) -> str:
        # A new file beside a dependency may shadow it, or join its package.
        suffixes = (*source.language.extensions, *(Path(p).suffix for p in dependencies.files))
        directories = sorted({source.origin, *map(os.path.dirname, dependencies.files)})
        return _compute_key(
            [
                sorted(name for name in os.listdir(directory) if Path(name).suffix in suffixes)
                for directory in directories
            ],
            [job.environment.get(name) for name in dependencies.variables],
            [hashlib.sha256(Path(file).read_bytes()).digest() for file in dependencies.files],
            source.snapshot.digest,
        )

    with suppress(OSError, ValueError, TypeError):
        state, fields = json.loads(Path(path).read_bytes())
        if state == describe_state(dependencies := Dependencies(*fields)):
            _touch(path)
            return dependencies
    with _open_scratch_directory(source.name) as scratch:
        toolchain = _import_toolchain(source.language)
        dependencies = Dependencies([])
        if hasattr(toolchain, "list_dependencies"):
            dependencies = toolchain.list_dependencies(job._replace(output_directory=scratch))
        data = json.dumps([describe_state(dependencies), dependencies]).encode()
        write_atomically(path, data, sync=False)
    return dependencies


def forget_tool_versions() -> None:
    """Make the next build check the version of its tool again."""
    _query_version.cache_clear()


def _import_toolchain(language: Language) -> Any:
    return import_module(f"tulips.players.toolchains.{language.toolchain}")


def _split_flags(source: Source) -> tuple[list[str], list[str]]:
    """Return the flags of the compiler and those of the runtime."""
    language = source.language
    debug_flags = language.debug_flags.split() if source.debug else []
    split: tuple[list[str], list[str]] = [], []
    for flag in (*language.flags.split(), *debug_flags, *source.flags):
        split[flag.startswith(language.runtime_flag_prefixes)].append(flag)
    return split


def _get_build_variables(source: Source) -> dict[str, str]:
    names = () if source.language.is_script else source.language.variables
    overrides = dict(source.environment)
    return {name: overrides.get(name, os.environ.get(name, "")) for name in names}


def _create_job(source: Source, root: str, output_directory: str = "") -> Job:
    tool = find_tool(source.name, source.language, source.language.tools)
    changes = SOURCE_CHANGES | dict(source.environment) | _get_build_variables(source)
    return Job(
        source.name,
        source.language,
        tool,
        _query_version(tool, _get_signature(tool), source.language),
        root,
        source.snapshot.main,
        [flag.replace(SNAPSHOT_VARIABLE, root) for flag in _split_flags(source)[0]],
        source.directory if os.path.isdir(source.directory) else root,
        {name: value for name, value in ({**os.environ} | changes).items() if value},
        output_directory,
        get_cache_directory(),
        os.path.join(source.origin, source.snapshot.main),
    )


def _describe_settings(source: Source) -> tuple[object, ...]:
    """Return every input of a build except the source files."""
    tool = find_tool(source.name, source.language, source.language.tools)
    signature = _get_signature(tool)
    version = _query_version(tool, signature, source.language)
    return tool, signature, version, _split_flags(source)[0], _get_build_variables(source)


@functools.cache
def _query_version(tool: str, signature: str | None, language: Language) -> str:
    if tool == sys.executable:
        return sys.version
    selectors = [os.environ.get(name) for name in _VERSION_SELECTORS]
    path = _get_cache_path(tool, signature, selectors) + ".version"
    with suppress(OSError, ValueError), open(tool, "rb") as executable, open(path, "rb") as file:
        # The signature of a wrapper script or of rustup says nothing of the compiler behind it.
        is_recent = 0 <= time.time() - os.path.getmtime(path) < _VERSION_LIFETIME_SECONDS
        if language.starts_slowly or (is_recent and executable.read(2) != b"#!"):
            return str(json.load(file))
    # A version manager selects the tool by the working directory, and builds run in the cache.
    result = run_tool([tool, language.version_flag], Path(tool).anchor, os.environ)
    version = result.stdout or result.stderr
    with suppress(OSError):
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        write_atomically(path, json.dumps(version).encode(), sync=False)
    return version


def _compute_key(*inputs: object) -> str:
    return hashlib.sha256(ascii((__version__, inputs)).encode()).hexdigest()[:20]


def _get_cache_path(*inputs: object) -> str:
    return os.path.join(get_cache_directory(), _compute_key(*inputs))


def _get_signature(path: str) -> str | None:
    """Return text that changes whenever the regular file at `path` is written or replaced."""
    with suppress(OSError, ValueError):
        if stat.S_ISREG((status := os.stat(path)).st_mode):
            return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return None


def _touch(path: str) -> None:
    with suppress(OSError):
        os.utime(path)


@contextmanager
def _open_scratch_directory(name: str) -> Iterator[str]:
    import tempfile

    cache_directory = get_cache_directory()
    try:
        os.makedirs(cache_directory, mode=0o700, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(dir=cache_directory, ignore_cleanup_errors=True)
    except OSError as error:
        raise ValueError(
            f"cannot build {name!r} in {cache_directory}: {error.strerror}; "
            "set XDG_CACHE_HOME to another directory"
        ) from None
    with scratch as directory:
        # Tools report real paths.
        yield os.path.realpath(directory)


def _compile(source: Source, output_directory: str) -> None:
    root = os.path.join(output_directory, _SOURCE_DIRECTORY)
    source.snapshot.extract(root)
    job = _create_job(source, root, output_directory)
    read_paths = set(_import_toolchain(source.language).compile_source(job) or ())
    for name, data in source.snapshot.files.items():
        path = os.path.normpath(os.path.join(source.origin, name))
        if path in read_paths and Path(path).read_bytes() != data:
            raise job.create_error(f"{path} has changed, and its path bypasses the snapshot")
    manifest = json.dumps(_list_signatures(output_directory))
    Path(output_directory, _MANIFEST_FILE).write_text(manifest, encoding="ascii")


def _list_signatures(entry: str) -> dict[str, str | None]:
    paths = (
        os.path.join(directory, name) for directory, _, names in os.walk(entry) for name in names
    )
    return {path[len(entry) + 1 :]: _get_signature(path) for path in paths}


def _verify_entry(entry: str) -> bool:
    """Return True if the files of `entry` are as they were built. Remove any that a bot added."""
    try:
        with open(os.path.join(entry, _MANIFEST_FILE), "rb") as file:
            expected = json.load(file)
        actual = _list_signatures(entry)
        if not expected or not all(actual.get(name) == value for name, value in expected.items()):
            return False
        for name in actual.keys() - expected.keys() - {_MANIFEST_FILE}:
            Path(entry, name).unlink(missing_ok=True)
    except OSError, ValueError, AttributeError:
        return False
    return True


def _evict_stale_entries() -> None:
    ages = []
    for entry in os.scandir(get_cache_directory()):
        with suppress(OSError):
            ages.append((time.time() - entry.stat().st_mtime, entry.path))
    for rank, (age, path) in enumerate(sorted(ages)):
        if age > (MAX_UNUSED_SECONDS if rank < MAX_ENTRY_COUNT else MIN_UNUSED_SECONDS):
            with suppress(OSError):
                (shutil.rmtree if os.path.isdir(path) else os.remove)(path)
