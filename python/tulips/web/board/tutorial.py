"""The tutorial: short lessons that are played on the field, with goals that the rules check."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tulips._engine import Game
from tulips._types import Move, Side
from tulips.replay import Replay
from tulips.web.serialization import Json, serialize_frames

# Whether a move in a position achieves a step's goal.
type Goal = Callable[[Game, Move], bool]

_CORNERS = (7, 0), (0, 0), (7, 7), (0, 7)


class Step(NamedTuple):
    prompt: str
    goal: Goal
    failure_text: str


class Lesson(NamedTuple):
    """The person plays tulips. `get_reply` returns the daisies' answer to each accepted move."""

    # Stored in the profile.
    key: str
    title: str
    notation: str
    steps: tuple[Step, ...]
    get_reply: Callable[[Game], Move]
    conclusion: str


def _get_largest_harvest(game: Game, move: Move, side: Side) -> int:
    """Return the most gold that `side` could harvest with one flower after `move`."""
    game = game.copy()
    game.play(move)
    position = Game(rows=game.rows, gold=game.gold, side=side)
    return max((position.preview(tile).earned for tile in position.legal_moves()), default=0)


def _require_harvest(min_gold: int) -> Goal:
    return lambda game, move: game.preview(move).earned >= min_gold


def _require_threat(min_gold: int) -> Goal:
    return lambda game, move: _get_largest_harvest(game, move, "tulips") >= min_gold


def _require_defence(max_gold: int) -> Goal:
    return lambda game, move: _get_largest_harvest(game, move, "daisies") <= max_gold


def _plant_in_corner(game: Game) -> Move:
    return next((row, col) for row, col in _CORNERS if game.rows[row][col] in "SG")


def _harvest_largest(game: Game) -> Move:
    return max(game.legal_moves(), key=lambda move: game.preview(move).earned)


def _recapture_if_affordable(game: Game) -> Move:
    return game.history[-1] if game.history[-1] in game.legal_moves() else _harvest_largest(game)


_NOT_AN_ARM = "That leaves their star whole. Plant on one of the daisies along its yellow lines."

LESSONS = (
    Lesson(
        "harvest",
        "Harvest a line",
        "8/6R1/8/2TT4/8/5D2/1R6/8 tulips 100 100 30",
        (
            Step(
                "You are the tulips, and plant one flower a turn. Four in a line are harvested "
                "for gold. Plant a third tulip in line with your two.",
                _require_threat(7),
                "That tile is not in line with your two tulips. Plant next to them, in their row.",
            ),
            Step(
                "The red +7 shows where one more tulip completes the line. Plant there.",
                _require_harvest(7),
                "That does not complete the line. Plant on a tile that is marked +7.",
            ),
        ),
        _plant_in_corner,
        "Four flowers pay 7 gold, and more gold at the end wins. Harvested tiles become grass. "
        "Planting is free on soil, and costs 1 on grass and 5 on rocks.",
    ),
    Lesson(
        "star",
        "Grow a star",
        "8/1D6/3T1T2/3TT3/TTT5/6D1/1D3D2/8 tulips 100 100 30",
        (
            Step(
                "Lines that meet on one tile are harvested together: a star. The tile marked +7 "
                "is the centre of yours. Leave it empty for now, and add a third tulip to the "
                "column or the diagonal that points at it.",
                _require_threat(33),
                "Leave the centre for last. Plant on the far end of the column or the diagonal.",
            ),
            Step(
                "Two arms pay 33. Now complete the third arm.",
                _require_threat(143),
                "The star can still grow. Plant on the far end of the arm that has two tulips.",
            ),
            Step(
                "Three arms pay 143. Plant the centre to harvest.",
                _require_harvest(143),
                "Plant on the tile that is marked +143.",
            ),
        ),
        _plant_in_corner,
        "Ten flowers paid 143 gold, where three separate lines pay 21. Thirteen flowers pay 609, "
        "and nineteen pay 10,945. Stars decide games.",
    ),
    Lesson(
        "cut",
        "Cut a star",
        "1T6/3D2D1/3D1D2/3DD2T/DDD5/6T1/2T5/8 tulips 100 15 30",
        (
            Step(
                "The daisies will harvest 143 on their next turn. For 10 gold you can plant over "
                "any flower. Cut one arm of their star.",
                _require_defence(33),
                "They can still harvest 143, since they can plant over a tulip on the centre "
                "too. Plant on one of the daisies along the yellow lines.",
            ),
        ),
        _harvest_largest,
        "Your 10 gold cut their harvest from 143 to 33. Watch your opponent's stars on every turn: "
        "the Stars button shows them in any game.",
    ),
    Lesson(
        "fight",
        "Count a fight",
        "6T1/3D4/3D2T1/3D4/DDD5/5T2/2T5/8 tulips 45 25 30",
        (
            Step(
                "Your opponent can plant over your cut, for 10 gold too. Count first: your 45 "
                "gold pay for four flowers, and their 25 for two. You win this fight, so cut an "
                "arm.",
                _require_defence(7),
                _NOT_AN_ARM,
            ),
            Step(
                "They took the tile back, and have 15 gold left. Cut again.",
                _require_defence(7),
                _NOT_AN_ARM,
            ),
            Step(
                "They have 5 gold left, too little to answer. Cut once more.",
                _require_defence(7),
                _NOT_AN_ARM,
            ),
        ),
        _recapture_if_affordable,
        "The side that can pay for more flowers wins a fight for a tile. If that is your opponent, "
        "do not start one: you lose the gold and the tile.",
    ),
    Lesson(
        "gold",
        "Do not run out of gold",
        "GGGGGGGG/GGGGGGDG/GGGGTGGG/GGGGTGGG/GTTTGGGG/GGGGGGDG/GGDGGGGG/GGGGGGGG tulips 1 6 4",
        (
            Step(
                "No soil is left, and you have 1 gold. A player who cannot pay for any tile loses "
                "at once, and a tile is paid for before its harvest. Find a move that keeps you in "
                "the game.",
                _require_harvest(7),
                "That leaves you 0 gold, so you would lose on your next turn. Harvest instead.",
            ),
        ),
        _plant_in_corner,
        "The harvest pays for your remaining turns. Late in a game, keep 1 gold for each turn that "
        "you must plant on grass. You now know all the rules.",
    ),
)


def play_lesson(lesson_index: int, moves: Sequence[Move]) -> Json:
    """Return the state of a lesson after the person's `moves`, up to the first rejected one."""
    lesson = LESSONS[lesson_index]
    game, steps, failure_text = Game.from_notation(lesson.notation), list(lesson.steps), ""
    for move in moves[: len(steps)]:
        if not steps[0].goal(game, move):
            failure_text = steps[0].failure_text
            break
        game.play(move)
        game.play(lesson.get_reply(game))
        del steps[0]
    return {
        "frames": serialize_frames(Replay.of(game)),
        "text": steps[0].prompt if steps else lesson.conclusion,
        "failureText": failure_text,
        "solutions": [move for move in game.legal_moves() if steps and steps[0].goal(game, move)],
    }
