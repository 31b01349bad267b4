"""What the board stores: saved games, the profile, and the ratings and puzzles made from them."""

import json
import os
import shutil
from collections import deque

import pytest

from pages import create_missed_star_replay
from tulips import Game, Termination
from tulips.arena import Replay
from tulips.players.spec import resolve_player
from tulips.review import load_suite
from tulips.web.board import progress, queries, saved_games
from tulips.web.board.config import BoardConfig
from tulips.web.board.game_index import GameIndex
from tulips.web.board.profile import (
    LessonCompleted,
    OwnPuzzle,
    Profile,
    PuzzleResult,
    append_event,
    get_profile_path,
)
from tulips.web.board.session import GameSession
from tulips.web.opponents import format_player_name, is_safe_opponent


@pytest.fixture(autouse=True)
def save_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "xdg"))
    monkeypatch.setattr(saved_games, "user_data_path", lambda *_, **__: tmp_path / "data")
    return tmp_path / "data/games"


@pytest.fixture
def create_session():
    sessions = []

    def create_session(start=None, opponent=None):
        config = BoardConfig(start, None, opponent and resolve_player(opponent), 1)
        sessions.append(GameSession(config, lambda: None))
        return sessions[-1]

    yield create_session
    for session in sessions:
        session.close()


def play_turn(session, move):
    session.play_human_move(move)
    return session.play_opponent_move()


def get_game_path(update):
    return saved_games.get_save_directory() / f"{update['link']['game']}.json"


def save_result(name, opponent, is_win, modification_time):
    game = Game(1)
    game.play((0, 0))
    game.play((0, 1))
    game.forfeit(Termination.RESIGNED, "daisies" if is_win else "tulips")
    path = saved_games.get_save_directory() / f"{name}.json"
    Replay.of(game, ("you", opponent)).save(path)
    os.utime(path, (modification_time, modification_time))


def test_restart_resumes_latest_matching_game_with_moves(create_session):
    first = create_session(Game(1))
    link = first.open_game()["link"]
    first.play_human_move((0, 0))
    second = create_session(Game(1))
    assert second.open_game()["link"] != link
    first.close()
    second.close()
    for options, is_resumed in [({"start": Game(2)}, 0), ({"opponent": "greedy"}, 0), ({}, 1)]:
        update = create_session(**options).open_game()
        assert (update["link"] == link, len(update["frames"])) == (is_resumed, 1 + is_resumed)


def test_restart_after_finished_game_reuses_empty_game(create_session):
    save_result("finished", "bot:elo=400", is_win=True, modification_time=0)
    first = create_session()
    update = first.open_game()
    first.close()
    assert update["players"] == ("you", "bot:elo=590")
    assert create_session().open_game()["link"] == update["link"]


@pytest.mark.parametrize("is_edited_during_game", [False, True])
def test_edited_game_continues_in_new_file(create_session, save_directory, is_edited_during_game):
    session = create_session(Game(1))
    session.open_game()
    path = get_game_path(play_turn(session, (0, 0)))
    edited_text = json.dumps(json.loads(path.read_text()) | {"notes": "mine"})
    path.write_text(edited_text)
    if not is_edited_during_game:
        session.close()
        session = create_session(Game(1))
        session.open_game()
    play_turn(session, (4, 0))
    new_path = get_game_path(play_turn(session, (4, 1)))
    assert path.read_text() == edited_text
    assert sorted(save_directory.glob("*.json")) == sorted([path, new_path])
    assert Replay.load(new_path).game().history[::2] == ((0, 0), (4, 0), (4, 1))


def test_release_0_2_game_in_old_directory_resumes(create_session, release_0_2, tmp_path):
    (tmp_path / "xdg/tulips/games").mkdir(parents=True)
    path = shutil.copy(release_0_2 / "board-game.json", tmp_path / "xdg/tulips/games/old.json")
    session, original_bytes = create_session(), path.read_bytes()
    assert session.open_game()["link"] == {"game": "old"}
    continued = Replay.load(get_game_path(play_turn(session, (4, 0))))
    assert (continued.turns[:4], len(continued.turns)) == (Replay.load(path).turns, 6)
    assert path.read_bytes() == original_bytes
    game_index = GameIndex(None)
    game_index.scan_games(is_saved=True)
    assert game_index.filter_games(True, {}, 0)["totalCount"] == 2


def test_unwritable_directory_gives_warning(create_session, tmp_path):
    (tmp_path / "data").write_text("not a directory")
    session = create_session(Game(1))
    session.open_game()
    assert "cannot be saved" in session.play_human_move((0, 0))["warning"]
    assert progress.summarize_progress()["rating"] is None


def test_profile_keeps_lines_that_it_cannot_read():
    append_event(LessonCompleted("harvest"))
    path = get_profile_path()
    assert json.loads(path.read_text())["version"] == 1
    newer_line = b'{"type":"lesson-completed","version":2,"lesson":"star"}'
    content = b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + newer_line + b'\n{"ty'
    path.write_bytes(content)
    append_event(LessonCompleted("cut"))
    summary = progress.summarize_progress()
    assert summary["completedLessons"] == ["harvest", "cut"]
    assert "damaged, or needs a newer tulips" in summary["warning"]
    assert path.read_bytes().startswith(content)


def test_edited_own_puzzle_does_not_block_puzzles():
    append_event(OwnPuzzle(Game(1).notation, (0, 0), "star", 1000, None))
    path = get_profile_path()
    path.write_text(path.read_text().replace("tulips", "roses"))
    for _ in range(progress.OWN_PUZZLE_PERIOD):
        puzzle = progress.select_puzzle()
        assert not puzzle["isOwn"]
        append_event(PuzzleResult(puzzle["frame"]["notation"], puzzle["difficulty"], solved=True))


def test_rating_follows_latest_rated_games():
    assert progress.suggest_opponent() == "bot:elo=400"
    save_result("hopeless", "bot:level=8", is_win=False, modification_time=0)
    assert progress.summarize_progress()["rating"] == 400
    for index in range(4):
        save_result(f"old-{index}", "bot:elo=400", is_win=index > 0, modification_time=1 + index)
    save_result("unrated-opponent", "mine.py", is_win=True, modification_time=5)
    summary = progress.summarize_progress()
    # With the virtual draw, 3.5 points in 5 games are 400 * log10(3.5 / 1.5) above the opponent.
    assert (summary["rating"], summary["ratedGameCount"]) == (547, 5)
    assert progress.suggest_opponent() == "bot:elo=550"
    for index in range(progress.RATING_WINDOW):
        save_result(f"new-{index}", "bot:level=3", is_win=index % 2, modification_time=10 + index)
    # The virtual draw is now half a point lost: 2010 + 400 * log10(9.5 / 10.5).
    assert progress.summarize_progress()["rating"] == 1993


@pytest.mark.parametrize(
    ("gold", "is_assisted", "is_win", "expected_count"),
    [
        (None, False, True, 1),
        ("fair", False, True, 1),
        ([500, 100], False, True, 0),
        (None, True, True, 0),
        (None, True, False, 1),
    ],
)
def test_handicap_and_assisted_win_are_unrated(
    create_session, gold, is_assisted, is_win, expected_count
):
    session = create_session()
    link = session.start_game("bot:elo=0", "tulips", 4, seed="1", gold=gold)["link"]
    if is_assisted:
        session.mark_assisted()
    # The flags must outlast a reload, and follow the game into a copy.
    session = create_session()
    session.open_game(**link)
    for col in range(4 if is_win else 1):
        update = play_turn(session, (4, 4 + col))
    update = update if is_win else session.resign_game()
    assert (update["outcome"]["winner"] == "tulips") == is_win
    assert progress.summarize_progress()["ratedGameCount"] == expected_count


def test_puzzle_difficulty_follows_results_without_repeats():
    def attempt_puzzles(count, max_solved_difficulty):
        puzzles = []
        for _ in range(count):
            puzzles.append(puzzle := progress.select_puzzle())
            is_solved = puzzle["difficulty"] <= max_solved_difficulty
            append_event(PuzzleResult(puzzle["frame"]["notation"], puzzle["difficulty"], is_solved))
        return puzzles

    difficulties = sorted(entry.difficulty for entry in load_suite())
    low, high = difficulties[len(difficulties) // 4], difficulties[3 * len(difficulties) // 4]
    puzzles = attempt_puzzles(20, high)
    assert len({puzzle["frame"]["notation"] for puzzle in puzzles}) == 20
    assert puzzles[0]["difficulty"] <= low < puzzles[-1]["difficulty"]
    assert attempt_puzzles(20, 0)[-1]["difficulty"] <= low


def test_reviewed_mistake_becomes_one_unrated_puzzle():
    replay = create_missed_star_replay(("you", "miser"))
    for _ in range(2):
        deque(queries.stream_review(replay, is_saved_game=True))
    (stored,) = Profile().get_events(OwnPuzzle)
    assert (stored.notation, stored.best) == (replay.start, (3, 3))
    notations, ratings = [], []
    for _ in range(6):
        puzzle = progress.select_puzzle()
        notations.append(puzzle["frame"]["notation"])
        append_event(PuzzleResult(notations[-1], puzzle["difficulty"], solved=True))
        ratings.append(progress.summarize_progress()["puzzleRating"])
    assert [index for index, notation in enumerate(notations) if notation == replay.start] == [2]
    assert ratings[1] == ratings[2] < ratings[3]


def test_any_equally_good_move_is_accepted():
    notation = "8/8/8/2TTT3/8/8/8/8 tulips 100 105 1"
    frame_counts = [
        len(queries.judge_attempt(notation, [], move, "tulips", always_play=False)["frames"])
        for move in [(3, 1), (3, 5), (0, 0)]
    ]
    assert frame_counts == [2, 2, 0]


@pytest.mark.parametrize(
    ("name", "is_safe", "display_name"),
    [
        ("greedy", True, "greedy"),
        ("bot:elo=400", True, "Computer (Elo 400)"),
        ("bot:level=8", True, "Computer (level 8)"),
        ("bot:nodes=500,cpuct=1", True, "bot:nodes=500,cpuct=1"),
        ("bot:nodes=999999999", False, "bot:nodes=999999999"),
        ("bot:time_ms=1e9", False, "bot:time_ms=1e9"),
        ("bot:weights=file", False, "bot:weights=file"),
        ("bot:threads=900", False, "bot:threads=900"),
        ("bot:unknown", False, "bot:unknown"),
        ("touch file", False, "touch file"),
    ],
)
def test_opponent_names(name, is_safe, display_name):
    assert (is_safe_opponent(name), format_player_name(name)) == (is_safe, display_name)
