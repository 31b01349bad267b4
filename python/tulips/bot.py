"""`python -m tulips.bot`, the same as `tulips bot`."""

from tulips.cli import run_command

if __name__ == "__main__":
    raise SystemExit(run_command("bot", prog="python -m tulips.bot"))
