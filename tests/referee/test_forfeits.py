"""A forfeit is attributed to the right bot, with its cause and its standard error."""

import os
import shlex
import signal
import subprocess
import sys

import numpy as np
import pytest

from bots import CHEAPEST_TILE_LOOP, LONG_TIMEOUTS, create_command
from polling import wait_until
from tulips import Bot, Game, Termination
from tulips.arena import Replay, Rules, forfeit_of, referee
from tulips.players.spec import resolve_player

RULES = Rules(**LONG_TIMEOUTS)
ROWS = ["S" * 8] * 8


def create_short_game(**settings):
    return Game(rows=ROWS, **{"turns_left": 3} | settings)


def choose_last_move(game):
    return game.legal_moves()[-1]


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    ("body", "reason", "termination"),
    [
        ("next(read_turns()); 1 / 0", "timeout", Termination.CRASH),
        ("next(read_turns())", "timeout", Termination.EARLY_EXIT),
        ("while True: write_output('x' * 999)", "timeout", Termination.ENDLESS_LINE),
        ("os.close(1); time.sleep(600)", "timeout", Termination.CLOSED_OUTPUT),
        ("write_output(b'\\xff\\xfe 1\\n')", "invalid action", Termination.UNREADABLE_ANSWER),
        ("while True: write_output('\\n' * 999)", "invalid action", Termination.UNREADABLE_ANSWER),
        ("write_output('0 8\\n'); time.sleep(600)", "invalid location", Termination.OFF_FIELD),
    ],
)
def test_failing_bot_forfeits_in_its_own_seat(seat, body, reason, termination):
    players = [create_command(CHEAPEST_TILE_LOOP)] * 2
    players[seat] = create_command(body)
    if seat == 1:
        # With -I, standard output is a pseudo-terminal instead of a pipe.
        players[seat].insert(1, "-I")
    outcome = referee(*players, create_short_game(), RULES).outcome
    assert (outcome.reason, outcome.termination) == (reason, termination)
    assert (outcome.scores[seat], outcome.scores[1 - seat]) == (-1, 100)


@pytest.mark.parametrize("hang", ["time.sleep(600)", "while True: os.write(2, b'y' * 9999)"])
def test_bot_that_stops_answering_times_out(hang):
    bot = create_command(f"next(read_turns()); write_output('0 0\\n')\n{hang}")
    replay = referee(bot, "greedy", create_short_game(), Rules(first_turn_ms=None))
    assert (replay.outcome.termination, len(replay.turns)) == (Termination.NO_ANSWER, 3)
    assert replay.turns[-1].comment == "no answer within 50 ms"


@pytest.mark.parametrize(
    ("action", "termination"),
    [("write_output('1 1\\n')", Termination.LATE_ANSWER), ("os._exit(1)", Termination.CRASH)],
)
def test_event_after_the_limit_is_reported(action, termination):
    # Every answer exceeds this limit, and a waiting bot needs only one time slice to react.
    bot = create_command(f"turns = read_turns(); next(turns); print(0, 0); next(turns); {action}")
    replay = referee(bot, "miser", create_short_game(), Rules(turn_ms=1e-6, first_turn_ms=None))
    assert (replay.outcome.termination, len(replay.turns)) == (termination, 3)


def test_bot_that_never_reads_plays_its_surplus_lines_with_a_warning(caplog):
    bot = ("eager", create_command("while True: write_output('0 0\\r\\n' * 999)"))
    replay = referee(bot, "greedy", Game(rows=["S" * 16] * 16, costs=(0, 0, 0, 0)), RULES)
    assert (replay.outcome.reason, len(replay.turns)) == ("last turn", 256)
    assert caplog.messages == [
        "warning: eager printed a surplus line by its turn 1 ('0 0', then '0 0'), "
        "which shifted every later answer"
    ]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("0 1\\n\\n", "by its turn 2 ('0 1', then '')"),
        ("depth 3\\n0 1\\n", "by its turn 2 ('depth 3', then '0 1')"),
    ],
)
def test_forfeit_names_the_surplus_line(output, expected):
    bot = create_command(
        f"for k, _ in enumerate(read_turns()): write_output('{output}' if k else '0 0\\n')"
    )
    assert f"surplus line {expected}" in forfeit_of(referee(bot, "miser", 1, RULES)).detail


def test_carriage_return_and_line_feed_are_one_line_end(caplog):
    bot = create_command("for k, _ in enumerate(read_turns()): write_output(f'0 {k}\\r\\n')")
    replay = referee(bot, choose_last_move, create_short_game(), RULES)
    assert (replay.outcome.reason, caplog.messages) == ("last turn", [])


def test_flood_of_standard_error_is_drained_and_its_tail_kept():
    flood = "os.write(2, b'z' * 3000000 + b'end\\n')"
    body = f"for _ in read_turns(): {flood}; write_output(b'1 1 \\xff!\\n')"
    replay = referee(create_command(body), "greedy", create_short_game(), RULES)
    for turn in replay.turns_of("tulips"):
        assert (len(turn.stderr), turn.stderr[-5:], turn.comment) == (4096, "zend\n", "\ufffd!")


def test_standard_error_of_a_fast_bot_stays_with_its_turn():
    bot = create_command("for k, _ in enumerate(read_turns()): os.write(2, b'%d' % k); print(0, 0)")
    for _ in range(5):
        replay = referee(bot, bot, Game(rows=ROWS, costs=(0, 0, 0, 0)), RULES)
        assert [turn.stderr for turn in replay.turns] == [str(ply // 2) for ply in range(256)]


def create_synchronized_players(tmp_path, action):
    """Return a bot that runs `action` during each of the opponent's turns, and that opponent."""
    bot = create_command(
        f"os.chdir({str(tmp_path)!r})\n"
        "for k, turn in enumerate(read_turns()):\n"
        "    print(find_cheapest(turn))\n"
        "    while not os.path.exists(f'start-{3 - k}'): time.sleep(0.005)\n"
        f"    try: {action}\n"
        "    finally: open(f'done-{3 - k}', 'w').close()"
    )

    def opponent(game):
        (tmp_path / f"start-{game.turns_left}").touch()
        wait_until((tmp_path / f"done-{game.turns_left}").exists)
        return choose_last_move(game)

    return bot, opponent


def test_standard_error_after_an_answer_belongs_to_that_turn(tmp_path):
    players = create_synchronized_players(tmp_path, "os.write(2, b'%d' % k)")
    replay = referee(*players, create_short_game(), RULES)
    assert [turn.stderr for turn in replay.turns] == ["0", "", "1", "", "2", ""]


def test_crash_between_turns_is_reported_with_the_forfeit(tmp_path):
    players = create_synchronized_players(tmp_path, "os.write(2, b'KeyError: 3\\n'); sys.exit(1)")
    replay = referee(*players, create_short_game(), RULES)
    assert (len(replay.turns), replay.outcome.termination) == (3, Termination.CRASH)
    assert replay.turns[-1].stderr == "KeyError: 3\n"
    assert replay.turns[-1].comment.endswith("1): KeyError: 3")


def test_exited_bot_forfeits_although_its_child_holds_the_output():
    bot = create_command(
        "argv = [sys.executable, '-c', 'import time; time.sleep(600)']\n"
        "subprocess.Popen(argv, stdin=0, stdout=1, stderr=2)\n"
        "write_output('0 0\\n0 1\\n'); sys.exit(3)"
    )
    replay = referee(bot, "miser", create_short_game(), RULES)
    assert [turn.move for turn in replay.turns[::2]] == [(0, 0), (0, 1), None]
    assert replay.outcome.termination is Termination.CRASH
    assert ": 3)" in replay.turns[-1].comment


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGSTOP")
@pytest.mark.parametrize("stderr_length", [0, 300_000], ids=["quiet", "blocked on standard error"])
def test_suspension_of_the_referee_is_not_charged(tmp_path, stderr_length):
    # The bot suspends the referee itself, for longer than the limit on any machine.
    bot = create_command(
        "import signal, threading\n"
        "for k, turn in enumerate(read_turns()):\n"
        "    if k == 1:\n"
        f"        os.kill(os.getppid(), {signal.SIGSTOP:d})\n"
        "        threading.Timer(2.5, os.kill, (os.getppid(), signal.SIGCONT)).start()\n"
        f"        sys.stderr.write('x' * {stderr_length})\n"
        "    print(0, k)"
    )
    referee("miser", "miser", create_short_game(turns_left=2)).save(tmp_path / "start.json")
    options = "-p2 miser --from start.json --first-turn-ms 60000 --turn-ms 2400 -l game.json"
    argv = [sys.executable, "-m", "tulips", "referee", "-p1", shlex.join(bot), *options.split()]
    subprocess.run(argv, cwd=tmp_path, check=True)
    assert Replay.load(tmp_path / "game.json").outcome.reason == "last turn"


def test_limit_applies_to_built_in_players_only_if_it_is_given():
    def get_limit_ms(spec, **settings):
        return Rules(**settings).get_limit_ms(resolve_player(spec), is_first_turn=False)

    assert get_limit_ms("bot") is None
    assert (get_limit_ms("bot", turn_ms=40), get_limit_ms("bot", clock_built_ins=True)) == (40, 50)
    for spec in (choose_last_move, Bot(evaluator=Bot().evaluate)):
        assert get_limit_ms(spec, turn_ms=40, clock_built_ins=True) is None


def test_late_built_in_player_forfeits():
    replay = referee("miser", "bot:nodes=500", 1, Rules(first_turn_ms=None, turn_ms=1e-6))
    assert replay.outcome.termination is Termination.LATE_ANSWER
    assert replay.turns[-1].comment.startswith("answered after")


@pytest.mark.parametrize(
    ("first_row", "answer", "reason", "termination"),
    [
        ("RS", "0 0", "out of gold", Termination.UNAFFORDABLE_TILE),
        ("RR", "0 0", "out of gold", Termination.NO_AFFORDABLE_TILE),
        ("RR", "WAIT", "invalid action", Termination.NO_AFFORDABLE_TILE),
    ],
)
def test_mover_without_gold_is_still_asked(first_row, answer, reason, termination):
    start = Game(rows=[first_row.ljust(8, "R"), *["R" * 8] * 7], gold=(100, 0))
    bot = create_command(f"print({answer!r}); time.sleep(600)")
    replay = referee(lambda game: (7, 7), bot, start, RULES)
    assert (replay.outcome.reason, replay.outcome.termination) == (reason, termination)
    assert replay.outcome == replay.game().outcome


def test_function_gets_a_copy_of_the_game():
    def play_and_return(game):
        game.play(move := game.legal_moves()[0])
        return move

    assert referee(play_and_return, "random", create_short_game()).outcome.reason == "last turn"


@pytest.mark.parametrize(
    "choice", [(2, 3), [2, 3], np.array([2, 3]), 35, np.int32(35), np.array(35)], ids=repr
)
def test_function_returns_a_move_or_an_action_number(choice):
    assert referee(lambda game: choice, "miser", create_short_game()).turns[0].move == (2, 3)


@pytest.mark.parametrize(
    ("choice", "termination"),
    [
        *((value, Termination.UNREADABLE_ANSWER) for value in ("up", None, True, 35.0, (1, 2, 3))),
        *((value, Termination.OFF_FIELD) for value in (-1, 8, 256, 10**30)),
    ],
)
def test_function_forfeits_with_an_invalid_result(choice, termination):
    replay = referee(lambda game: choice, "miser", create_short_game())
    assert replay.outcome.termination is termination


@pytest.mark.parametrize(
    "wrap", [lambda f: f, lambda f: Bot(evaluator=f, nodes=4)], ids=["function", "evaluator"]
)
def test_exception_of_a_function_is_a_crash(wrap):
    forfeit = forfeit_of(referee("random", wrap(lambda _: 1 / 0), 1))
    assert (forfeit.side, forfeit.cause) == ("daisies", "crash")
    assert "ZeroDivisionError" in forfeit.stderr


def test_bot_with_an_evaluator_plays_a_game():
    bot = Bot(evaluator=Bot().evaluate, nodes=4)
    assert referee(bot, "miser", Game(1, turns_left=20)).outcome.reason == "last turn"


@pytest.mark.parametrize(
    "fields",
    [
        {"turn_ms": "5000"},
        {"turn_ms": 0},
        {"first_turn_ms": float("nan")},
        {"turn_ms": True},
        {"opening": 1.5},
        {"opening": 41},
        {"opening": None},
        {"adjudicate": "no"},
    ],
    ids=str,
)
def test_invalid_rules_are_rejected(fields):
    with pytest.raises(ValueError, match=f"^{next(iter(fields))} must be .*, got "):
        referee("miser", "miser", Game(1), Rules(**fields))
