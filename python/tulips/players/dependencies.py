"""Creation of a source player from the files that its toolchain reports."""

import os
from pathlib import Path

from tulips.players import build_cache
from tulips.players.languages import JAVASCRIPT, get_language
from tulips.players.model import Environment, Source, Substitution
from tulips.players.session import observe_player
from tulips.players.snapshot import Snapshot
from tulips.players.toolchains import SNAPSHOT_VARIABLE


def create_source(
    name: str,
    path: str,
    directory: str,
    arguments: tuple[str, ...] = (),
    flags: tuple[str, ...] = (),
    environment: Environment = (),
    debug: bool = False,
    trial: Substitution | None = None,
    trace_scripts: bool = True,
) -> Source:
    """Snapshot and build the source file at `path`. `resolve_player` describes the options."""
    build_cache.forget_tool_versions()
    # Imports are relative to the target of a symbolic link.
    real_path = os.path.realpath(path)
    main = real_path if get_language(real_path) is get_language(path) else os.path.abspath(path)
    origin = os.path.dirname(main)
    snapshot = Snapshot.read(origin, main, {main})
    source = Source(name, arguments, directory, snapshot, origin)
    source = source._replace(flags=flags, environment=environment, debug=debug)

    def fill(template: Source) -> Source:
        return template.substitute(trial) if trial else template

    _validate_flags(source)
    files, directories, derived_flags = {main}, set(), list[tuple[str, str]]()
    if not source.language.is_script:
        dependencies = build_cache.list_dependencies(fill(source))
        files.update(dependencies.files)
        derived_flags = list(dependencies.path_flags)
        directories = {path for _, path in derived_flags if os.path.isdir(path)}
        source = source._replace(flags=(*dependencies.defines, *flags))
    elif trace_scripts:
        usage = observe_player(fill(source), in_place=True)
        # Windows has no common directory for paths on different drives.
        files.update(path for path in usage.modules if Path(path).anchor == Path(main).anchor)
        data_files = tuple(sorted(usage.files - files))
        source = source._replace(data_files=data_files, uses_engine=usage.uses_engine)
    if source.language is JAVASCRIPT:
        files.update(filter(None, map(_find_package_manifest, list(files))))
    origin = os.path.commonpath([*map(os.path.dirname, files), *directories])
    relative_flags = (
        f"{option}{SNAPSHOT_VARIABLE}/{Path(path).relative_to(origin).as_posix()}"
        for option, path in derived_flags
    )
    source = source._replace(
        snapshot=Snapshot.read(origin, main, files),
        origin=origin,
        flags=(*relative_flags, *source.flags),
    )
    build_cache.build(fill(source))
    return source


def validate_source(source: Source) -> None:
    """Build `source`, or raise `ValueError`."""
    _validate_flags(source)
    build_cache.build(source)


def _validate_flags(source: Source) -> None:
    language = source.language
    if language.is_interpreted:
        for define in (flag for flag in source.flags if flag.startswith("-D")):
            raise ValueError(
                f"cannot build {source.name!r}: {language.name} has no defines; "
                f"set a variable instead: env {define.removeprefix('-D')} FILE"
            )


def _find_package_manifest(path: str) -> str | None:
    """Return the nearest package.json, by which Node decides whether `path` is an ES module."""
    manifests = (parent / "package.json" for parent in Path(path).parents)
    return next((str(manifest) for manifest in manifests if manifest.is_file()), None)
