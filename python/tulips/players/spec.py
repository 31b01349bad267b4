"""Resolution of the text or object that names a player."""

import os
import re
import shlex
import shutil
from itertools import takewhile
from typing import NamedTuple

from tulips._engine import HEURISTICS, Bot, parse_bot_options
from tulips.players.languages import CARGO_MANIFEST, LANGUAGES, get_language
from tulips.players.model import (
    BuiltIn,
    Chooser,
    Command,
    Environment,
    Function,
    Player,
    Source,
    Substitution,
    get_thread_count,
    is_thread_safe,
)

__all__ = [
    "BuiltIn",
    "Chooser",
    "Command",
    "Function",
    "Player",
    "PlayerLike",
    "Source",
    "get_thread_count",
    "is_thread_safe",
    "isolate_source",
    "resolve_built_in",
    "resolve_player",
]

type _Unnamed = Player | str | os.PathLike[str] | list[str] | Bot | Chooser
type PlayerLike = _Unnamed | tuple[str, _Unnamed]

_IS_WINDOWS = os.name == "nt"
_NAMED_PATTERN = r"(?s)(\w[\w.+#@-]*)=(.*)"
_SCRIPT_PATTERN = r"(?i)[^-].*\.(py|js|mjs|ts|jar|java|sh|rb|pl|php|lua|dll)"
_INTERPRETER_FLAGS = ("-u", "-O", "-B", "-I", "-S", "-jar")
# ELF and Mach-O.
_BINARY_MAGIC_NUMBERS = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


class _Options(NamedTuple):
    directory: str
    trial: Substitution | None
    trace_scripts: bool
    debug: bool


def resolve_player(
    spec: PlayerLike,
    directory: str | None = None,
    *,
    trial: Substitution | None = None,
    trace_scripts: bool = True,
    debug: bool = False,
) -> Player:
    """Validate `spec`, and snapshot and build it if it is a source. Raise `ValueError` if invalid.

    Relative paths start from `directory`, by default the current one. `trial` fills the
    placeholders of a template for the first build, and the result keeps them. Without
    `trace_scripts`, a script has no trial run, and its snapshot has none of its modules.
    `debug` selects the debug build of a source.
    """
    options = _Options(os.path.abspath(directory or os.curdir), trial, trace_scripts, debug)
    if isinstance(spec, tuple) and not isinstance(spec, Player):
        if len(spec) != 2:
            raise TypeError(f"expected a tuple of a name and a player, got {spec!r}")
        return _resolve_named(*spec, options)
    match = re.fullmatch(_NAMED_PATTERN, spec) if isinstance(spec, str) else None
    # The path of a program may contain an equals sign.
    if not match or _starts_with_path(match[0], options.directory):
        return _resolve_unnamed(spec, options)
    name, unnamed = match.groups()
    try:
        return _resolve_named(name, unnamed, options)
    except ValueError as error:
        if name.isupper() and " " in unnamed and str(error).startswith("cannot start"):
            hint = f"{name}= names a player; to set a variable, start with env"
            raise ValueError(f"{error} ({hint})") from None
        raise


def resolve_built_in(name: str | Bot, directory: str = ".") -> BuiltIn | None:
    """Return the built-in player called `name`, such as `greedy` or `bot:level=3`, or `None`."""
    if isinstance(name, Bot):
        return BuiltIn("bot", name)
    if name in HEURISTICS:
        return BuiltIn(name, name)
    if (settings := parse_bot_options(name)) is None:
        return None
    if "weights" in settings:
        settings["weights"] = os.path.join(directory, os.path.expanduser(settings["weights"]))
    return BuiltIn(name, Bot(**settings), settings.get("weights"))


def isolate_source(source: Source, directory: str) -> Source:
    """Build the main file of `source` alone in the empty `directory`, as CodinGame would.

    It gets no flags, arguments or search paths. Raise `BuildError` if it does not build.
    """
    from tulips.players.dependencies import create_source

    path = os.path.join(directory, os.path.basename(source.snapshot.main))
    with open(path, "wb") as file:
        file.write(source.snapshot.files[source.snapshot.main])
    environment = tuple((name, "") for name in source.language.variables)
    return create_source(source.name, path, directory, environment=environment)


def _starts_with_path(text: str, directory: str) -> bool:
    first = text if os.path.isfile(os.path.join(directory, text)) else text.split()[0]
    return os.path.exists(os.path.join(directory, first)) or bool(shutil.which(first))


def _resolve_named(name: str, spec: _Unnamed, options: _Options) -> Player:
    if not isinstance(name, str) or not name:
        raise ValueError(f"a player's name must be a non-empty string, got {name!r}")
    player = _resolve_unnamed(spec, options)
    if name == player.name:
        return player
    return player._replace(name=name, spec=player.spec or player.name)


def _resolve_unnamed(spec: _Unnamed, options: _Options) -> Player:
    if isinstance(spec, Player):
        return spec._replace(debug=True) if options.debug and isinstance(spec, Source) else spec
    if isinstance(spec, str | Bot) and (built_in := resolve_built_in(spec, options.directory)):
        return built_in
    if isinstance(spec, str | os.PathLike):
        text = os.fspath(spec)
        return _resolve_argv(text, _split_command(text, options.directory), options)
    if isinstance(spec, list):
        argv = [os.fspath(argument) for argument in spec]
        return _resolve_argv(shlex.join(argv), argv, options)
    if callable(spec):
        return Function(getattr(spec, "__name__", type(spec).__name__), spec)
    raise TypeError(f"a player must be a name, a path, a command, a Bot or a function: {spec!r}")


def _split_command(text: str, directory: str) -> list[str]:
    if text and os.path.exists(os.path.join(directory, text)):
        return [text]
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if _IS_WINDOWS:
        lexer.escape = ""
    try:
        return [os.path.expanduser(argument) for argument in lexer]
    except ValueError as error:
        raise ValueError(f"cannot parse the command {text!r}: {error}") from None


def _split_environment(argv: list[str]) -> tuple[Environment, list[str]]:
    """Split off a leading `env NAME=VALUE...`. With an option, `env` is an ordinary program."""
    assignments = list(takewhile(lambda argument: re.match(r"\w+=", argument), argv[1:]))
    rest = argv[1 + len(assignments) :]
    if argv[:1] != ["env"] or (rest and rest[0].startswith("-")):
        return (), argv
    return tuple((item.partition("=")[0], item.partition("=")[2]) for item in assignments), rest


def _resolve_argv(name: str, argv: list[str], options: _Options) -> Command | Source:
    environment, argv = _split_environment(argv)
    if not argv:
        raise ValueError("a player's command is empty")
    program = _find_program(argv[0], options.directory, dict(environment).get("PATH"))
    if program:
        # An interpreter starts even without its script, and would then forfeit every game.
        script = next((item for item in argv[1:] if item not in _INTERPRETER_FLAGS), "")
        script = options.trial(script) if options.trial else script
        is_missing = script and not os.path.exists(os.path.join(options.directory, script))
        if is_missing and re.fullmatch(_SCRIPT_PATTERN, script):
            raise ValueError(f"cannot start {name!r}: {script} was not found")
        argv = [os.path.abspath(program), *argv[1:]]
        return Command(name, tuple(argv), options.directory, environment=environment)
    has_flags = argv[0] == "build" and len(argv) > 1
    for index in range(1, len(argv)) if has_flags else [0]:
        flags, arguments = tuple(argv[1:index]), tuple(argv[index + 1 :])
        if source := _resolve_source(name, argv[index], flags, arguments, environment, options):
            return source
    if has_flags:
        raise ValueError(f"cannot start {name!r}: expected build FLAG... FILE, with a source FILE")
    raise ValueError(f"cannot start {name!r}: {_explain_unusable(argv[0], options.directory)}")


def _find_program(name: str, directory: str, search_path: str | None) -> str | None:
    """Return the executable called `name`, unless it is a file that cannot run by itself."""
    path = os.path.join(directory, name)
    on_search_path = None if os.path.dirname(name) else shutil.which(name, path=search_path)
    program = on_search_path or shutil.which(path)
    if program is None or not os.path.isfile(path):
        return program
    if _IS_WINDOWS:
        return None if get_language(program) else program
    # On a Windows drive or a network share, every file has the executable bit.
    try:
        with open(program, "rb") as file:
            head = file.read(4096)
    except PermissionError:
        return program
    has_shebang = head.startswith(b"#!") and not head.partition(b"\n")[0].endswith(b"\r")
    is_binary = head.startswith(_BINARY_MAGIC_NUMBERS) if get_language(program) else b"\0" in head
    return program if has_shebang or is_binary else None


def _resolve_source(
    name: str,
    text: str,
    flags: tuple[str, ...],
    arguments: tuple[str, ...],
    environment: Environment,
    options: _Options,
) -> Source | None:
    """Return the source file, Cargo project or saved snapshot at path `text`, if there is one."""
    from tulips.players.dependencies import create_source, validate_source

    debug = options.debug or "--debug" in flags
    flags = tuple(flag for flag in flags if flag != "--debug")
    path = os.path.join(options.directory, text)
    for main in (path, os.path.join(path, CARGO_MANIFEST)):
        if get_language(main) and os.path.isfile(main):
            settings = (arguments, flags, environment, debug, options.trial, options.trace_scripts)
            return create_source(name, main, options.directory, *settings)
    if saved := _find_saved_source(path):
        source = saved._replace(
            name=name,
            arguments=arguments or saved.arguments,
            flags=saved.flags + flags,
            environment=saved.environment + environment,
            debug=saved.debug or debug,
        )
        validate_source(source.substitute(options.trial) if options.trial else source)
        return source
    return None


def _find_saved_source(path: str) -> Source | None:
    """`path` is a run's directory, that directory followed by `@NAME`, or a snapshot in it."""
    from pathlib import Path

    from tulips.players.saved import load_saved_source

    candidates = [(path[:index], path[index + 1 :]) for index, c in enumerate(path) if c == "@"]
    candidates.append(os.path.split(path) if path.endswith(".zip") else (path, ""))
    for directory, selector in candidates:
        if os.path.isdir(directory) and (source := load_saved_source(Path(directory), selector)):
            return source
    return None


def _explain_unusable(name: str, directory: str) -> str:
    path = os.path.join(directory, name)
    if not os.path.exists(path):
        return f"{name} was not found"
    if os.path.isdir(path):
        return f"{name} is a directory, but neither a Cargo project nor a saved match"
    languages = ", ".join(
        f"{language.name} ({language.extensions[0]})"
        for language in LANGUAGES
        if language.extensions
    )
    return (
        f"{name} is neither an executable nor a source file in {languages}. For another language, "
        f'build it yourself or name its interpreter, as one argument: "INTERPRETER {name}"'
    )
