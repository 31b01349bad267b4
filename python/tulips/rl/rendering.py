"""The result of an environment's `render` in each mode."""

from typing import Any

from tulips._engine import Game


def validate_render_mode(mode: str | None, metadata: dict[str, Any]) -> str | None:
    if mode is not None and mode not in (modes := metadata["render_modes"]):
        raise ValueError(f"render_mode is one of {', '.join(modes)}, not {mode!r}")
    return mode


def render_game(game: Game, mode: str | None) -> Any:
    if mode == "rgb_array":
        from tulips.rl.frames import render_frame

        return render_frame(game)
    if mode == "human":
        print(game)
    return str(game) if mode == "ansi" else None
