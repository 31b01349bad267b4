"""A Rust file, as edition 2024 or else 2021, with the platform's crates if it uses any."""

import os
from collections.abc import Iterator
from pathlib import Path

from tulips.players.languages import CARGO, PLATFORM_CRATES
from tulips.players.toolchains import Dependencies, Job, cargo, find_tool, parse_makefile_rules

_EDITIONS = ("2024", "2021")
_VARIABLE_PREFIX = "# env-dep:"


def list_dependencies(job: Job) -> Dependencies:
    path = Path(job.output_directory, "bot.d")
    # rustc writes the list even if a name does not resolve, but not after a syntax error.
    errors, rules = [], ""
    for edition_job in _vary_edition(job):
        errors.append(_run_rustc(edition_job, f"--emit=dep-info={path}"))
        rules += path.read_text(encoding="utf-8") if path.exists() else ""
        if not errors[-1]:
            break
    if not rules:
        raise job.create_error(min(errors, key=len))
    lines = (line for line in rules.splitlines() if line.startswith(_VARIABLE_PREFIX))
    names = [line.removeprefix(_VARIABLE_PREFIX).partition("=")[0] for line in lines]
    inherited = (job.environment.keys() & names) - job.split_defines()[1].keys()
    defines = [f"-D{name}={job.environment[name]}" for name in sorted(inherited)]
    files = [file for file in parse_makefile_rules(rules, job.root) if os.path.isfile(file)]
    return Dependencies(files, variables=names, defines=defines)


def compile_source(job: Job) -> list[str]:
    path = Path(job.output_directory, "bot.d")
    emit = f"--emit=link={job.executable_path},dep-info={path}"
    crates: set[str] = set()
    crate_flags: list[str] = []
    while True:
        errors = []
        for edition_job in _vary_edition(job):
            if not (error := _run_rustc(edition_job, emit, *crate_flags)):
                return parse_makefile_rules(path.read_text(encoding="utf-8"), job.root)
            errors.append(error)
        # Only the crates that rustc misses are built, because some take a minute.
        messages = [line for error in errors for line in error.splitlines() if line[:5] == "error"]
        missing = {name for name in PLATFORM_CRATES if any(f"`{name}" in m for m in messages)}
        if missing <= crates:
            raise job.create_error(min(errors, key=len))
        crates |= missing
        crate_flags = _build_crates(job, crates)


def _vary_edition(job: Job) -> Iterator[Job]:
    if any(flag.startswith("--edition") for flag in job.flags):
        yield job
    else:
        yield from (job._replace(flags=[*job.flags, f"--edition={year}"]) for year in _EDITIONS)


def _run_rustc(job: Job, *options: str) -> str:
    """Return the errors, or "" on success. A define is both a `cfg` and a variable for `env!`."""
    flags, defines = job.split_defines()
    flags += [f"--cfg={name}" for name in defines]
    # A snapshot has no rust-toolchain.toml, so one beside the original must not apply either.
    argv = [job.tool, job.main_path, "--crate-name=bot", f"--remap-path-prefix={job.root}="]
    job = job._replace(environment=job.environment | defines)
    result = job.try_run([*argv, *flags, *options], job.output_directory)
    return (result.stderr or f"exit status {result.returncode}") if result.returncode else ""


def _build_crates(job: Job, names: set[str]) -> list[str]:
    """Build the platform's versions of the crates `names`, and return the flags that link them."""
    root = Path(job.cache_directory, f"crates-{'-'.join(sorted(names))}")
    manifest = '[package]\nname = "platform"\nedition = "2021"\nversion = "0.0.0"\n[workspace]\n'
    manifest += '[lib]\npath = "lib.rs"\n[dependencies]\n'
    manifest += "".join(f'{name} = "={PLATFORM_CRATES[name]}"\n' for name in sorted(names))
    tool = find_tool(job.player_name, job.language, CARGO.tools)
    job = job._replace(tool=tool, root=str(root), main="Cargo.toml", flags=[])
    with cargo.open_target_directory(job, "platform") as target_directory:
        root.mkdir(exist_ok=True)
        (root / "lib.rs").touch()
        (root / "Cargo.toml").write_text(manifest, encoding="utf-8")
        os.utime(root)
        flags = []
        for artifact in cargo.build_artifacts(job, target_directory):
            name, paths = artifact["target"]["name"], artifact["filenames"]
            flags += [f"-Ldependency={os.path.dirname(path)}" for path in paths]
            if name in names and artifact["package_id"].endswith(PLATFORM_CRATES[name]):
                flags += [f"--extern={name}={path}" for path in paths]
    return list(dict.fromkeys(flags))
