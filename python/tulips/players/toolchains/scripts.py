"""Python, JavaScript and Ruby, whose build is a syntax check."""

from pathlib import Path

from tulips.players.languages import PYTHON
from tulips.players.toolchains import Job

# The bytecode is never checked against its source, which cannot change.
_PYTHON_SCRIPT = """
import py_compile, sys
for path in sys.argv[1:]:
    try:
        mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
        py_compile.compile(path, doraise=True, invalidation_mode=mode)
    except py_compile.PyCompileError as error:
        sys.exit(error.msg)
"""


def compile_source(job: Job) -> None:
    if job.language is PYTHON:
        paths = {job.main_path, *map(str, Path(job.root).rglob("*.py"))}
        job.run([job.tool, "-I", "-S", "-c", _PYTHON_SCRIPT, *sorted(paths)])
    else:
        job.run([job.tool, "-c", job.main_path])
