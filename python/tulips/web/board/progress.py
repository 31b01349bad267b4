"""The person's rating, their next opponent and their next puzzle."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

from tulips._engine import MAX_ELO, Game
from tulips._termination import Termination
from tulips._types import SIDES, get_opponent
from tulips.arena.performance import performance
from tulips.replay import Replay
from tulips.review import (
    THEMES,
    Review,
    SuiteEntry,
    create_suite_entry,
    load_suite,
    rate_difficulty,
)
from tulips.web.board.profile import (
    GameFlag,
    LessonCompleted,
    OwnPuzzle,
    Profile,
    PuzzleResult,
    Setting,
    append_event,
)
from tulips.web.board.saved_games import iter_saved_games
from tulips.web.opponents import get_human_side, get_opponent_elo
from tulips.web.serialization import Json, serialize_frame

# A player who only builds lines of four, and never defends, beats it in four games of five.
FIRST_OPPONENT_ELO = 400
# A rating uses only this many of the latest results, so that it follows the person's progress.
RATING_WINDOW = 20
# The target difficulty is this far below the puzzle rating, for an expected score of 64%.
PUZZLE_ELO_MARGIN = 100
# One puzzle in this many is from the person's own games, while there are any.
OWN_PUZZLE_PERIOD = 3
# A puzzle with the theme of the previous one counts as this much further from the target.
SAME_THEME_ELO_PENALTY = 200
# A failed puzzle is offered again after this many other results.
PUZZLE_REPEAT_INTERVAL = 20
_MAX_SCANNED_GAMES = 1000

# The opponent's Elo, and the person's score: 0, 0.5 or 1.
type Result = tuple[float, float]


def summarize_progress() -> Json:
    profile = Profile()
    game_results, puzzle_results = _list_game_results(profile), profile.get_events(PuzzleResult)
    game_elo = _estimate_elo(game_results)
    return {
        "rating": game_elo if game_results else None,
        "ratedGameCount": len(game_results),
        "suggestedElo": _select_opponent_elo(game_elo),
        "puzzleRating": _estimate_puzzle_elo(profile, game_elo) if puzzle_results else None,
        "puzzleCount": len(puzzle_results),
        "solvedCount": sum(result.solved for result in puzzle_results),
        "completedLessons": [event.lesson for event in profile.get_events(LessonCompleted)],
        "settings": {event.name: event.value for event in profile.get_events(Setting)},
        "warning": profile.warning,
    }


def suggest_opponent() -> str:
    return f"bot:elo={_select_opponent_elo(_estimate_elo(_list_game_results(Profile())))}"


def select_puzzle() -> Json:
    """Return the available puzzle whose difficulty is nearest the target for the person."""
    profile = Profile()
    results = profile.get_events(PuzzleResult)
    game_elo = _estimate_elo(_list_game_results(profile))
    target = _estimate_puzzle_elo(profile, game_elo) - PUZZLE_ELO_MARGIN
    own_puzzles = {puzzle.notation: puzzle for puzzle in profile.get_events(OwnPuzzle)}
    puzzles: list[SuiteEntry | OwnPuzzle] = [*own_puzzles.values(), *_load_shipped_suite()]
    prefers_own = (len(results) + 1) % OWN_PUZZLE_PERIOD == 0
    previous_notation = results[-1].notation if results else ""
    previous_themes = {puzzle.theme for puzzle in puzzles if puzzle.notation == previous_notation}
    last_results = {result.notation: (index, result) for index, result in enumerate(results)}

    def get_sort_key(puzzle: SuiteEntry | OwnPuzzle) -> tuple[int, int]:
        if puzzle.notation in last_results:
            index, result = last_results[puzzle.notation]
            if result.solved or len(results) - index <= PUZZLE_REPEAT_INTERVAL:
                # These come last, the least recent first.
                return 2, index
        is_other_source = (puzzle.notation in own_puzzles) != prefers_own
        penalty = SAME_THEME_ELO_PENALTY if puzzle.theme in previous_themes else 0
        return is_other_source, abs((puzzle.difficulty or 0) - target) + penalty

    puzzle = min(puzzles, key=get_sort_key)
    return {
        "frame": serialize_frame(Game.from_notation(puzzle.notation)),
        "bestMove": puzzle.best,
        "theme": THEMES.get(puzzle.theme, puzzle.theme),
        "difficulty": puzzle.difficulty,
        "isOwn": puzzle.notation in own_puzzles,
    }


def record_own_puzzles(replay: Replay, review: Review) -> None:
    """Store the person's mistakes and blunders in the finished game `replay` as puzzles."""
    side = get_human_side(replay)
    if side is None or replay.outcome.termination is Termination.UNFINISHED:
        return
    known_notations = {puzzle.notation for puzzle in Profile().get_events(OwnPuzzle)}
    for mistake in review.of(side):
        entry = None if mistake.grade == "inaccuracy" else create_suite_entry(replay, mistake)
        if entry and entry.notation not in known_notations:
            difficulty = rate_difficulty(entry)
            append_event(
                OwnPuzzle(entry.notation, entry.best, entry.theme, difficulty, entry.played)
            )


@cache
def _load_shipped_suite() -> list[SuiteEntry]:
    return load_suite()


def _list_game_results(profile: Profile) -> list[Result]:
    return list(islice(_iter_game_results(profile), RATING_WINDOW))


def _iter_game_results(profile: Profile) -> Iterator[Result]:
    """Yield the results of rated games, newest first. A game with help counts only if lost."""
    flags = {(event.game, event.flag) for event in profile.get_events(GameFlag)}
    for path, replay in iter_saved_games(_MAX_SCANNED_GAMES):
        side = get_human_side(replay)
        if side is None or replay.outcome.termination is Termination.UNFINISHED:
            continue
        elo = get_opponent_elo(replay.players[SIDES.index(get_opponent(side))])
        score = {side: 1, None: 0.5}.get(replay.outcome.winner, 0)
        is_rated = (path.stem, "custom") not in flags and len(replay.turns) >= 2
        is_assisted_success = score > 0 and (path.stem, "assisted") in flags
        if elo is not None and 0 <= elo <= MAX_ELO and is_rated and not is_assisted_success:
            yield elo, score


def _estimate_elo(results: list[Result], prior_elo: int = FIRST_OPPONENT_ELO) -> int:
    """Return the maximum-likelihood Elo for `results` and one virtual draw against `prior_elo`.

    Without the draw, a single loss to a strong opponent would give nearly that opponent's Elo.
    """
    return max(0, round(performance([(prior_elo, 0.5), *results]).value))


def _estimate_puzzle_elo(profile: Profile, game_elo: int) -> int:
    """Own puzzles do not count, because the person may have seen their answers in a review."""
    own_notations = {puzzle.notation for puzzle in profile.get_events(OwnPuzzle)}
    results: list[Result] = [
        (result.difficulty, result.solved)
        for result in profile.get_events(PuzzleResult)
        if result.notation not in own_notations
    ]
    return _estimate_elo(results[-RATING_WINDOW:], game_elo)


def _select_opponent_elo(game_elo: int) -> int:
    return min(round(game_elo, -1), MAX_ELO)
