"""A Cargo project, built with the release profile."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tulips.players.toolchains import Dependencies, Job, parse_makefile_rules

_CONFIGURATION_FILES = (
    "Cargo.toml",
    "Cargo.lock",
    ".cargo/config.toml",
    "rust-toolchain.toml",
    "rust-toolchain",
)


def list_dependencies(job: Job) -> Dependencies:
    with open_target_directory(job, job.main_path) as target_directory:
        artifacts = build_artifacts(job, target_directory)
        files = _read_dependency_file(job, _select_executable(job, artifacts))
    # Cargo needs every manifest of the workspace, and the root file of every declared target.
    metadata = _read_metadata(job)
    packages = metadata["packages"] + [
        {"manifest_path": artifact["manifest_path"], "targets": [artifact["target"]]}
        for artifact in artifacts
        if artifact["package_id"].startswith("path+")
    ]
    files += [target["src_path"] for package in packages for target in package["targets"]]
    directories = {os.path.dirname(package["manifest_path"]) for package in packages}
    for directory in (metadata["workspace_root"], *directories):
        files += [os.path.join(directory, name) for name in _CONFIGURATION_FILES]
    # A build script may depend on a whole directory.
    files += [str(path) for file in files if os.path.isdir(file) for path in Path(file).rglob("*")]
    files = [file for file in files if not file.startswith(target_directory)]
    return Dependencies(sorted(set(map(os.path.normpath, filter(os.path.isfile, files)))))


def compile_source(job: Job) -> list[str]:
    # All snapshots share one target directory, so each registry crate is compiled once.
    with open_target_directory(job, "snapshots") as target_directory:
        # Cargo compares file times with its last build, which may have been another snapshot's.
        for path in Path(job.root).rglob("*"):
            os.utime(path)
        executable = _select_executable(job, build_artifacts(job, target_directory))
        shutil.copy(executable, job.executable_path)
        return _read_dependency_file(job, executable)


@contextmanager
def open_target_directory(job: Job, key: str) -> Iterator[str]:
    """Lock and yield the cache's target directory for `key`."""
    from filelock import FileLock

    digest = hashlib.sha256(os.fsencode(key)).hexdigest()[:20]
    directory = os.path.join(os.path.realpath(job.cache_directory), f"cargo-{digest}")
    with FileLock(directory + ".lock"):
        os.makedirs(directory, exist_ok=True)
        os.utime(directory)
        yield directory


def build_artifacts(job: Job, target_directory: str) -> list[dict[str, Any]]:
    """Run `cargo build`, and return its `compiler-artifact` messages."""
    flags, defines = job.split_defines()
    options = ["--release", "--quiet", "--message-format=json-render-diagnostics", *flags]
    argv = [job.tool, "build", "--target-dir", target_directory, *options]
    job = job._replace(environment=job.environment | defines)
    lines = job.run(argv, os.path.dirname(job.main_path)).stdout.splitlines()
    messages = (json.loads(line) for line in lines if line.startswith('{"reason"'))
    return [message for message in messages if message["reason"] == "compiler-artifact"]


def _read_metadata(job: Job) -> Any:
    argv = [job.tool, "metadata", "--no-deps", "--format-version=1"]
    return json.loads(job.run(argv, os.path.dirname(job.main_path)).stdout)


def _select_executable(job: Job, artifacts: list[dict[str, Any]]) -> str:
    paths: dict[str, str] = {
        artifact["target"]["name"]: artifact["executable"]
        for artifact in artifacts
        if artifact["executable"]
    }
    if len(paths) > 1:
        defaults = {package["default_run"] for package in _read_metadata(job)["packages"]}
        paths = {name: path for name, path in paths.items() if name in defaults} or paths
    if len(paths) != 1:
        found = ", ".join(sorted(paths)) or "none"
        raise job.create_error(f"expected one binary, found {found}; use build --bin NAME PROJECT")
    return paths.popitem()[1]


def _read_dependency_file(job: Job, executable: str) -> list[str]:
    rules = Path(executable).with_suffix(".d").read_text(encoding="utf-8")
    return parse_makefile_rules(rules, job.root)
