"""`python -m tulips.lawn`, the same as `tulips lawn`."""

from tulips.cli import run_command

if __name__ == "__main__":
    raise SystemExit(run_command("lawn", prog="python -m tulips.lawn"))
