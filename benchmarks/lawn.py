"""Compare `python -m tulips.lawn` with NumPy and `wc -l`, each timed as a whole process.

It needs 400 MB of temporary space, and GNU time for the memory.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from timing import print_table, time_process_ms

from tulips import Lawn

LAWN_COMMAND = [sys.executable, "-m", "tulips.lawn"]
NUMPY_COMMAND = [sys.executable, Path(__file__).with_name("lawn_numpy.py")]


def measure_peak_memory(command: list[object]) -> str:
    result = subprocess.run(
        ["time", "-f", "%M", *map(str, command)], capture_output=True, check=True
    )
    return f"{int(result.stderr) / 1024:.0f} MB"


def compare_commands(
    name: str, command: list[object], peer_name: str, peer: list[object]
) -> list[str]:
    time_ms, peer_time_ms = time_process_ms(command), time_process_ms(peer)
    return [
        name,
        f"{time_ms:.1f} ms",
        measure_peak_memory(command),
        peer_name,
        f"{peer_time_ms:.1f} ms",
        f"{time_ms / peer_time_ms:.2f}",
    ]


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory, "lawn.txt")

        def write_lawn(size: int, line_end: str = "\n") -> None:
            with file.open("w", newline=line_end) as out:
                print(Lawn.random(size, seed=size), file=out)

        write_lawn(20)
        rows.append(
            compare_commands(
                "20", [*LAWN_COMMAND, file], "empty Python", [sys.executable, "-c", ""]
            )
        )
        write_lawn(4000)
        if subprocess.check_output([*LAWN_COMMAND, file]) != subprocess.check_output(
            [*NUMPY_COMMAND, file]
        ):
            sys.exit("the two answers differ")
        rows.append(
            compare_commands(
                "4,000", [*LAWN_COMMAND, file], "NumPy closed form", [*NUMPY_COMMAND, file]
            )
        )
        for name, line_end in (("LF", "\n"), ("CRLF", "\r\n")):
            write_lawn(20_000, line_end)
            rows.append(
                compare_commands(
                    f"20,000, {name}", [*LAWN_COMMAND, file], "wc -l", ["wc", "-l", file]
                )
            )
        piped = ["sh", "-c", 'cat "$0" | "$@"', file]
        rows.append(
            compare_commands("20,000, pipe", [*piped, *LAWN_COMMAND], "wc -l", [*piped, "wc", "-l"])
        )
    print_table(["side", "tulips", "memory", "peer", "its time", "ratio"], rows)


if __name__ == "__main__":
    main()
