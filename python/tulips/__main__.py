"""`python -m tulips`, the same as the `tulips` command."""

from tulips.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
