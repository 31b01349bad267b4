"""Mow each lawn, and print how many flowers it ends with."""

import argparse
import os
import sys

from tulips._engine import Lawn, count_flowers
from tulips._examples import EXAMPLES, get_example_path
from tulips._text import escape_control_characters
from tulips.cli.output import print_error


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="a file or a pattern; - is standard input")
    add("--example", choices=EXAMPLES, action="append", default=[], help="a lawn from the puzzle")
    add("--json", action="store_true", help="print one line of JSON per lawn")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--show", action="store_true", help="print the mown lawn")
    add("--step", type=int, metavar="K", help="print the lawn after K steps")
    add("--trace", action="store_true", help="print every step, with an arrow for the mower")
    add("--animate", action="store_true", help="animate the mowing in colour")


def run(args: argparse.Namespace) -> int:
    names = [name for pattern in args.files for name in _expand_pattern(pattern)]
    sources = [(name, None if name == "-" else name) for name in names]
    sources += [(name, get_example_path(name)) for name in args.example]
    if not sources and (sys.stdin is None or sys.stdin.isatty()):
        args.parser.print_help(sys.stderr)
        return 2
    if args.json and (args.trace or args.animate):
        args.parser.error("--json goes with --show or --step, not with --trace or --animate")
    exit_status = 0
    for name, path in sources or [("-", None)]:
        try:
            _print_file(name, path, args, has_file_label=len(sources) > 1)
        except BrokenPipeError:
            raise
        except (ValueError, OSError, MemoryError) as error:
            sys.stdout.flush()
            print_error(error)
            exit_status = 1
            if args.json:
                _print_json({"file": name, "error": str(error)})
    return exit_status


def _expand_pattern(name: str) -> list[str]:
    """Expand `*` and `?`, which the shells of Windows leave to each program."""
    if not {"*", "?"} & set(name) or os.path.lexists(name):
        return [name]
    import glob

    return sorted(glob.glob(name.replace("[", "[[]"))) or [name]


def _read_results(path: str | None, args: argparse.Namespace) -> list[tuple[str, Lawn | int]]:
    """Return the title of each lawn, with the lawn that `args` asks for or else its count."""
    if args.trace or args.animate:
        return list(Lawn.read_all(path))
    if not args.show and args.step is None:
        return list(count_flowers(path))
    lawns = Lawn.read_all(path)
    try:
        return [(title, lawn.mow(args.step)) for title, lawn in lawns]
    except ValueError as error:
        raise ValueError(f"{path or '<stdin>'}: {error}") from None


def _print_file(
    name: str, path: str | None, args: argparse.Namespace, *, has_file_label: bool
) -> None:
    results = _read_results(path, args)
    for number, (title, result) in enumerate(results, start=1):
        titles = [title or f"lawn {number}"] if len(results) > 1 else []
        if args.json:
            fields: dict[str, object] = {"file": name, **({"title": titles[0]} if titles else {})}
            if isinstance(result, Lawn):
                fields |= {"flowers": result.flowers, "size": result.size, "rows": result.rows}
            _print_json({**fields, "flowers": result} if isinstance(result, int) else fields)
            continue
        labels = [name, *titles] if has_file_label else titles
        label = " ".join(f"{escape_control_characters(part)}:" for part in labels)
        if label:
            print(label, end=" " if isinstance(result, int) else "\n")
        if isinstance(result, Lawn) and (args.trace or args.animate):
            from tulips.cli.lawn_animation import animate_mowing, print_trace

            (print_trace if args.trace else animate_mowing)(result)
        else:
            print(result)


def _print_json(fields: dict[str, object]) -> None:
    import json

    print(json.dumps(fields))
