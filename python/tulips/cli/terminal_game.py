"""The interactive loop of `tulips play`."""

import os
import re
import sys
from collections.abc import Callable

from rich.console import Console

from tulips._engine import Planting
from tulips._text import escape_control_characters
from tulips._types import SIDES, Move, Side, get_opponent
from tulips.cli.field_output import render_field
from tulips.referee.live import LiveGame
from tulips.replay import forfeit_of
from tulips.review import Judgement, review, suggest_move
from tulips.web.opponents import format_player_name

MAX_MISTAKES_SHOWN = 3
STDERR_LINE_COUNT = 5
HELP_TEXT = """\
Type a row and a column, such as 3 4, or: hint, undo, resign, save FILE, help, quit.
Planting costs {} on soil (.), {} on grass ("), {} on rocks (#) and {} on any flower (T, D).
Four or more of your flowers in a line are harvested, and become grass: 4 pay 7, 7 pay 33, \
13 pay 609.
Lines that cross at the last flower count together. More gold at the end wins.
A player who cannot pay for any tile loses at once."""
_MOVE_PATTERN = re.compile(r"\(?(-?\d{1,9})[\s,]+(-?\d{1,9})\)?")


class TerminalGame:
    """A person plays `side`. `save_replay` writes the game to a path, by default `save_path`."""

    def __init__(
        self,
        live_game: LiveGame,
        side: Side,
        save_replay: Callable[[str], None],
        save_path: str | None,
    ) -> None:
        self.has_moved = False
        self._live_game, self._side = live_game, side
        self._save_replay, self._save_path = save_replay, save_path
        opponent_name = live_game.players[SIDES.index(get_opponent(side))]
        self._opponent_name = escape_control_characters(format_player_name(opponent_name))
        self._console = Console(markup=False, emoji=False, highlight=False)

    def run_loop(self) -> None:
        """Read and execute commands until the game ends or the person quits."""
        live_game = self._live_game
        seed_text = "" if live_game.seed is None else f", on the field of seed {live_game.seed}"
        self._console.print(f"You are {self._side}, against {self._opponent_name}{seed_text}.")
        self._execute_command("help")
        has_changed = True
        while True:
            while live_game.awaits_opponent:
                self._play_opponent_move()
            if has_changed:
                self._print_field()
            if has_changed and live_game.game.outcome:
                self._print_review()
                if not sys.stdin.isatty():
                    return
                self._console.print("\nType save FILE or undo, or press Enter to quit.")
            try:
                line = input("> ").strip()
                if line.lower() in ("quit", "q", "exit") or (live_game.game.outcome and not line):
                    return
                has_changed = self._execute_command(line)
            except EOFError:
                return
            except (ValueError, OSError) as error:
                self._console.print(escape_control_characters(str(error)), style="red")
                has_changed = False

    def _execute_command(self, line: str) -> bool:
        """Execute `line`, and return True if it changed the game."""
        if coordinates := _MOVE_PATTERN.fullmatch(line):
            return self._play_human_move((int(coordinates[1]), int(coordinates[2])))
        command, _, argument = line.partition(" ")
        match command.lower():
            case "undo" | "u":
                if not self._live_game.undo():
                    raise ValueError("You have no move to undo.")
                return True
            case "resign":
                self._live_game.resign(self._side)
                return True
            case "hint" | "h":
                self._print_hint()
            case "save":
                if not (path := os.path.expanduser(argument.strip(" \"'")) or self._save_path):
                    raise ValueError("Name a file, as in: save game.json")
                self._save_replay(path)
                self._save_path = path
                self._console.print(f"Saved {escape_control_characters(path)}.")
            case _:
                self._console.print(HELP_TEXT.format(*self._live_game.game.costs))
        return False

    def _play_human_move(self, move: Move) -> bool:
        game = self._live_game.game
        cost = game.preview(move).cost
        if sys.stdin.isatty() and game.rows[move[0]][move[1]] == self._side[0].upper():
            question = f"That is your own flower. Pay {cost} gold and change nothing? [y/N] "
            if input(question).strip().lower() not in ("y", "yes"):
                return False
        self._print_move("You", move, self._live_game.play(move))
        self.has_moved = True
        return True

    def _play_opponent_move(self) -> None:
        position = self._live_game.game.copy()
        turn = self._live_game.answer()
        if turn.move:
            planting = position.preview(turn.move)
            self._print_move(self._opponent_name, turn.move, planting, turn.comment)
        elif forfeit := forfeit_of(self._live_game.replay()):
            cause = escape_control_characters(str(forfeit))
            self._console.print(f"{self._opponent_name} forfeits, {cause}")
            for line in forfeit.get_stderr_tail(STDERR_LINE_COUNT):
                self._console.print(f"    {line}")

    def _print_move(self, name: str, move: Move, planting: Planting, comment: str = "") -> None:
        text = f"{name}: {move[0]} {move[1]}, paid {planting.cost}"
        if planting.earned:
            text += f", harvested {planting.harvested} flowers for {planting.earned}"
        if comment:
            text += f' ("{escape_control_characters(comment)}")'
        self._console.print(text)

    def _print_field(self, hint_move: Move | None = None) -> None:
        game = self._live_game.game
        marks = dict.fromkeys(game.history[-1:], ("", "reverse"))
        if hint_move:
            marks[hint_move] = "?", "bold on blue"
        self._console.print(render_field(game, marks))

    def _print_hint(self) -> None:
        hint = suggest_move(self._live_game.game)
        self._print_field(hint.move)
        self._console.print(hint.text.format_for(self._side))

    def _print_review(self) -> None:
        game_review = review(self._live_game.replay())
        self._console.print(f"\n{game_review.summary.format_for(self._side)}")
        if (accuracy := game_review.accuracy[self._side]) is not None:
            self._console.print(f"Your accuracy: {accuracy:.0f}%.")
        for mistake in game_review.of(self._side)[:MAX_MISTAKES_SHOWN]:
            is_turning_point = mistake.ply == game_review.turning_point
            label = f"{mistake.grade}, the turning point" if is_turning_point else mistake.grade
            self._print_judgement(mistake, label)
            played = _format_evaluation(mistake.win_chance, mistake.lead)
            best = _format_evaluation(mistake.best_win_chance, mistake.best_lead)
            self._console.print(f"As played: {played}. With the best move: {best}.")
        for find in game_review.finds:
            if find.side == self._side:
                self._print_judgement(find, "well found")

    def _print_judgement(self, judgement: Judgement, label: str) -> None:
        title = judgement.title.format_for(self._side)
        self._console.print(f"\nMove {judgement.ply} ({label}): {title}", style="bold")
        self._console.print(judgement.text.format_for(self._side))


def _format_evaluation(win_chance: float, lead: float) -> str:
    return f"win chance {win_chance:.0%}, lead {round(lead):+,} gold"
