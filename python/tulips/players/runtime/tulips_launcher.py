"""`tulips_launcher.py SCRIPT ARG...` runs a snapshot's `SCRIPT` under its original path."""

import os
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType


def run_script(snapshot_path: str, *arguments: str) -> None:
    if "tulips_hooks" not in sys.modules:
        sys.exit("a Python source player cannot run with -I, -E or -S")
    main = ModuleType("__main__")
    main.__file__ = path = os.path.normpath(
        sys.modules["tulips_hooks"].get_original_path(snapshot_path)
    )
    main.__loader__ = SourceFileLoader("__main__", path)
    vars(main)["__builtins__"] = sys.modules["builtins"]
    # A line must reach the referee without a flush.
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    sys.argv = [path, *arguments]
    sys.path.insert(0, os.path.dirname(path))
    sys.modules["__main__"] = main
    try:
        with open(snapshot_path, "rb") as file:
            source = file.read()
        exec(compile(source, path, "exec"), vars(main))
    except Exception as error:
        # Omit this function's frame from the traceback.
        frames = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        sys.exit(1)


if __name__ == "__main__":
    run_script(*sys.argv[1:])
