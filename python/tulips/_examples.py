"""The example lawns of the Dawn's Lawn puzzle."""

import os

EXAMPLES = ("3x3", "5x5", "8x8", "15x15")


def get_example_path(name: str) -> str:
    if name not in EXAMPLES:
        raise ValueError(f"the example lawns are {', '.join(EXAMPLES)}, not {name!r}")
    return os.path.join(os.path.dirname(__file__), "examples", f"{name}.txt")
