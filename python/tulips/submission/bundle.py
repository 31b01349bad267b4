"""Joins a project into one source file, and verifies that the file plays like the project."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from tulips._errors import MultilineError
from tulips._text import escape_control_characters
from tulips._types import Move
from tulips.export import count_characters
from tulips.export.footers import MAX_FOOTER_LENGTH
from tulips.players.build_cache import get_compiler_argv
from tulips.players.languages import CARGO, CPP, PYTHON, RUST, C, Language
from tulips.players.spec import Player, Source, resolve_player
from tulips.players.toolchains import BuildError
from tulips.players.toolchains.c import get_translation_units
from tulips.referee.game import Rules
from tulips.replay import Replay
from tulips.submission import c_bundler, python_bundler, rust_bundler
from tulips.submission.limits import MAX_SOURCE_LENGTH
from tulips.submission.scenarios import Scenario, play_scenarios, trace_python_files

_BUNDLE_LANGUAGES = {C: C, CPP: CPP, RUST: RUST, CARGO: RUST, PYTHON: PYTHON}
_SCENARIOS = (Scenario("overwriter", 16, "tulips"), Scenario("soil-filler", 8, "daisies"))
# The limits only end the wait for a bot that hangs.
_RULES = Rules(turn_ms=10_000, first_turn_ms=30_000)
# A bot that is limited by time can repeat a game once by chance.
_REPETITION_COUNT = 2


class Bundle(NamedTuple):
    text: str
    # Comments and indentation were removed to fit the limit.
    is_compacted: bool
    # The moves that the bundle and the project both made, or None if the project's moves vary.
    identical_move_count: int | None


def get_bundle_language(player: Player) -> Language:
    """Return the language of the bundle of `player`, or raise `ValueError` if it can have none."""
    if not isinstance(player, Source) or player.language not in _BUNDLE_LANGUAGES:
        raise ValueError(
            f"cannot bundle {player.name}: expected the main file of a C, C++, Rust or Python "
            "project, or a Cargo project"
        )
    if player.arguments or player.environment:
        raise ValueError(
            f"cannot bundle {player.name}: CodinGame passes no arguments or environment variables, "
            "so write their values into the source"
        )
    return _BUNDLE_LANGUAGES[player.language]


def create_bundle(source: Source) -> Bundle:
    """Join `source`, build the result alone, and compare its moves with those of `source`."""
    extension = get_bundle_language(source).extensions[0]
    expected = _play(source)
    for scenario, replay in zip(_SCENARIOS, expected, strict=True):
        _check_no_error(source.name, scenario, replay)
    text = _join(source, expected, compact=False)
    if is_compacted := count_characters(text) + MAX_FOOTER_LENGTH > MAX_SOURCE_LENGTH:
        text = _join(source, expected, compact=True)
    with tempfile.TemporaryDirectory(prefix="tulips-bundle-") as directory:
        path = Path(directory, f"bundle{extension}")
        path.write_bytes(text.encode())
        try:
            bundled = resolve_player(path, directory)
        except BuildError as error:
            raise MultilineError(f"the bundle does not build alone: {error}") from None
        actual = _play(bundled)
        if paths := trace_python_files(bundled, zip(_SCENARIOS, actual, strict=True)):
            raise ValueError(
                f"the bundle still reads {min(paths)}: open it by a path relative to __file__"
            )
    return Bundle(text, is_compacted, _compare_games(source, expected, actual))


def _play(player: Player) -> list[Replay]:
    return [report.replay for report in play_scenarios(player, _SCENARIOS, _RULES)]


def _check_no_error(name: str, scenario: Scenario, replay: Replay) -> None:
    if forfeit := scenario.find_error(replay):
        summary = escape_control_characters(f"{name} forfeits on {scenario}: {forfeit}")
        raise MultilineError("\n    ".join([summary, *forfeit.get_stderr_tail(8)]))


def _get_moves(replays: list[Replay]) -> list[Move | None]:
    games = zip(_SCENARIOS, replays, strict=True)
    return [turn.move for scenario, replay in games for turn in replay.turns_of(scenario.side)]


def _compare_games(source: Source, expected: list[Replay], actual: list[Replay]) -> int | None:
    for scenario, replay in zip(_SCENARIOS, actual, strict=True):
        _check_no_error("the bundle, run alone in an empty directory,", scenario, replay)
    moves = _get_moves(expected)
    if _get_moves(actual) == moves:
        return sum(move is not None for move in moves)
    if any(_get_moves(_play(source)) != moves for _ in range(_REPETITION_COUNT)):
        return None
    raise ValueError(
        f"the bundle plays other moves than {source.name}: the project may depend on a build flag, "
        "or read a file at run time that it has to embed"
    )


def _join(source: Source, replays: list[Replay], *, compact: bool) -> str:
    main_path = Path(source.origin, source.snapshot.main)
    if source.language is PYTHON:
        return _join_python(source, main_path, replays, compact)
    if source.language in (C, CPP):
        text = _format_defines(source.flags) + expand_c_includes(source).text
        return c_bundler.compact_c(_get_preprocessor(source), text) if compact else text
    if source.language is CARGO:
        text = _join_cargo(main_path)
    else:
        text = rust_bundler.bundle_rust(main_path, None, {})
    return rust_bundler.compact_rust(text) if compact else text


def expand_c_includes(source: Source) -> c_bundler.Expansion:
    units = get_translation_units(source)
    return c_bundler.expand_includes(_get_preprocessor(source), units, source.directory)


def _get_preprocessor(source: Source) -> list[str]:
    return [*get_compiler_argv(source), "-x", "c" if source.language is C else "c++"]


def _format_defines(flags: tuple[str, ...]) -> str:
    defines = (flag[2:].partition("=") for flag in flags if flag.startswith("-D"))
    return "".join(f"#define {name} {value if equals else 1}\n" for name, equals, value in defines)


def _join_cargo(manifest_path: Path) -> str:
    command = ["cargo", "metadata", "--format-version=1", "--no-deps", "--offline"]
    output = subprocess.run(command, cwd=manifest_path.parent, capture_output=True, check=True)
    packages = json.loads(output.stdout)["packages"]
    package = next(item for item in packages if manifest_path.samefile(item["manifest_path"]))
    binaries = {item["name"]: item for item in package["targets"] if "bin" in item["kind"]}
    binary = binaries.get(package["default_run"]) or next(iter(binaries.values()))
    libraries = (
        (item["name"], Path(item["src_path"]))
        for item in package["targets"]
        if {"lib", "rlib"} & set(item["kind"])
    )
    environment = {"CARGO_MANIFEST_DIR": str(manifest_path.parent)}
    return rust_bundler.bundle_rust(Path(binary["src_path"]), next(libraries, None), environment)


def _join_python(source: Source, main_path: Path, replays: list[Replay], compact: bool) -> str:
    paths = trace_python_files(source, zip(_SCENARIOS, replays, strict=True))
    files = {
        path: path.read_bytes() for path in python_bundler.find_local_imports(main_path, paths)
    }
    if compact:
        modules = (path for path in files if path.suffix == ".py")
        files |= {path: python_bundler.compact_python(files[path]) for path in modules}
    return python_bundler.bundle_python(files, main_path, Path(source.directory))
