"""Short bots without dependencies, one for each language. All play the same moves."""

import os
from importlib.resources import files

from tulips.players.languages import get_language

_EXTENSIONS = {"Python": ".py", "C++": ".cpp", "Rust": ".rs", "Java": ".java", "JavaScript": ".js"}


def read_starter(path: str | os.PathLike[str]) -> str:
    """Return the starter in the language of the extension of `path`."""
    language = get_language(path)
    if not language or language.name not in _EXTENSIONS:
        extensions = ", ".join(_EXTENSIONS.values())
        raise ValueError(f"{os.fspath(path)}: a starter's extension must be one of {extensions}")
    return files(__name__).joinpath(f"starter{_EXTENSIONS[language.name]}").read_text("utf-8")
