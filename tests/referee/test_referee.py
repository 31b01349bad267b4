"""The `referee` command, and the cleanup of the bots' processes."""

import json
import shlex
import subprocess
import sys

import psutil
import pytest

from bots import (
    CHEAPEST_TILE_LOOP,
    LONG_TIMEOUTS,
    create_command,
    create_script,
    create_scripted_command,
    require_program,
)
from polling import wait_until
from tulips import Game
from tulips.arena import Replay, Rules, referee


def has_exited(process_id):
    try:
        return psutil.Process(process_id).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def create_forking_command(path, then):
    """Return a bot that starts children with and without its group and tag, and lists the ids."""
    return create_command(
        "argv = [sys.executable, '-S', '-c', 'import time; time.sleep(600)']\n"
        "untagged = {k: v for k, v in os.environ.items() if 'TULIPS' not in k}\n"
        "options = [dict(start_new_session=s, env=e) for s in (0, 1) for e in (None, untagged)]\n"
        "ids = [os.getpid(), *(subprocess.Popen(argv, **option).pid for option in options)]\n"
        f"open({str(path)!r}, 'w').write(repr(ids))\n{then}"
    )


def test_no_child_of_a_bot_outlives_its_game(tmp_path):
    bot = create_forking_command(path := tmp_path / "ids", CHEAPEST_TILE_LOOP)
    referee(bot, "greedy", Game(1, turns_left=2), Rules(**LONG_TIMEOUTS))
    assert wait_until(lambda: all(map(has_exited, json.loads(path.read_text()))))


def test_no_bot_outlives_a_killed_referee(tmp_path):
    bot = shlex.join(create_forking_command(path := tmp_path / "ids", "time.sleep(600)"))
    argv = [sys.executable, "-m", "tulips", "referee", "-p1", bot, "-p2", "random", "--no-clock"]
    with subprocess.Popen(argv) as process:
        wait_until(lambda: path.exists() and path.read_text())
        process.kill()
    assert wait_until(lambda: all(map(has_exited, json.loads(path.read_text()))))


@pytest.mark.parametrize(
    ("spec", "message"), [("./missing", "not found"), ("bot:level=99", "level")]
)
def test_player_that_cannot_start_is_an_error(tulips, spec, message):
    result = tulips("referee", "-p1", "random", "-p2", spec, status=1)
    assert (message in result.stderr, result.stdout) == (True, "")


def test_output_is_what_brutaltester_reads(tulips, tmp_path):
    script = tmp_path / "my bots" / "a bot.py"
    script.parent.mkdir()
    script.write_text(create_script("print('note\\x1b[2J', file=sys.stderr); print(-1, 0)"))
    bot = f'"{sys.executable}" "{script}"'
    options = ("-d", "seed=-5", "-l", "logs/1.json", "--no-clock")
    result = tulips("referee", "-p1", "greedy", "-p2", bot, *options)
    assert result.stdout.splitlines() == ["100", "-1", "seed=-5"]
    headline, stderr_tail = result.stderr.splitlines()
    assert headline.startswith(f"daisies ({bot}) forfeit on their turn 1, tile off the field")
    assert stderr_tail == "    note\\x1b[2J"
    assert Replay.load(tmp_path / "logs/1.json").game(0) == Game(-5)


def test_printed_seed_repeats_the_game(tulips):
    arguments = ("referee", "-p1", "greedy", "-p2", "bot:level=2", "--opening", "3")
    output = tulips(*arguments).stdout
    assert tulips(*arguments, "-d", output.split()[2]).stdout == output


def test_log_overwrites_only_its_own_unedited_replay(tulips, tmp_path):
    arguments = ("referee", "-p1", "miser", "-p2", "miser", "-l", "game.json")
    tulips(*arguments, "--seed", 1)
    tulips(*arguments, "--seed", 2)
    assert "refusing to overwrite" in tulips(*arguments, "--from", "game.json", status=1).stderr
    path = tmp_path / "game.json"
    replay = Replay.load(path)
    for edited in (
        path.read_bytes().replace(b'"miser"', b'"my notes"', 1),
        replay._replace(players=("my notes", "miser")).to_bytes(),
    ):
        path.write_bytes(edited)
        assert "refusing to overwrite" in tulips(*arguments, status=1).stderr
        assert path.read_bytes() == edited
    tulips(*arguments, "--seed", 3, "--force")
    assert Replay.load(path).seed == 3


def test_game_continues_from_a_replay(tulips, tmp_path):
    (original := referee("greedy", "miser", 4)).save(tmp_path / "a.json")
    arguments = ("referee", "-p1", "miser", "-p2", "miser", "--from", "a.json", "-l", "b.json")
    assert tulips(*arguments, "--ply", 11).stdout.endswith("seed=4\n")
    assert Replay.load(tmp_path / "b.json").start == original.game(11).notation
    assert "plies 0 to 255, not 256" in tulips(*arguments, "--ply", 256, status=1).stderr
    assert "no seed" in tulips(*arguments, "-d", "seed=1", status=2).stderr
    assert "requires --from" in tulips(*arguments[:5], "--ply", 2, status=2).stderr


def test_bot_that_takes_over_gets_a_first_turn(tmp_path):
    position = referee("greedy", "miser", 4).game(41)
    bot = create_scripted_command(["-1 0\n"], tmp_path / "input")
    referee("greedy", bot, position, Rules(**LONG_TIMEOUTS))
    assert (tmp_path / "input").read_text() == position.to_input(opening=True)


def test_official_limit_applies_to_built_in_players_when_given(tulips):
    options = ("--seed", 1, "--turn-ms", 50, "--first-turn-ms", 60_000)
    result = tulips("referee", "-p1", "miser", "-p2", "bot:nodes=100000", *options)
    assert "turn 2, late answer" in result.stderr


def test_league_formats_have_the_result_and_the_bot_attributes(tulips):
    lines = (
        "[PDATA] depth = {k}\\n[pdata][3] nodes=1.5\\n[PDATA] plan = star\\n[TDATA] kind = a=b\\n"
    )
    bot = create_command(
        "for k, turn in enumerate(read_turns()):\n"
        f"    os.write(2, f'{lines}[PDATA] gold = 0\\n'.encode() + b'.' * 5000)\n"
        "    os.write(2, b'\\n'); print(find_cheapest(turn))"
    )
    arguments = ("referee", "-p1", "greedy", "-p2", shlex.join(bot), "--seed", 1, "--no-clock")
    result = tulips(*arguments, "--format", "psyleague")
    league = json.loads(result.stdout)
    assert (league["ranks"], league["errors"], result.stderr) == ([0, 1], [0, 0], "")
    assert league["test_data"] == {"seed": 1, "width": 14, "height": 9, "kind": "a=b"}
    first, second = league["player_data"]
    assert first.keys() == {"gold", "largest_harvest", "slowest_ms"}
    assert first["largest_harvest"] >= 7
    assert (second["depth"], second["nodes"], "plan" in second) == (127, 1.5, False)
    attributes = json.loads(tulips(*arguments, "--format", "cgarena").stdout)["attributes"]
    rows = [(item["name"], item["player"], item["turn"], item["value"]) for item in attributes]
    assert {("width", None, None, "14"), ("nodes", 1, 3, "1.5"), ("plan", 1, None, "star")} < {
        *rows
    }
    assert [row[3] for row in rows if row[:2] == ("gold", 1)] == [str(second["gold"])] != ["0"]


def test_league_formats_flag_the_forfeiting_seat(tulips):
    bot = shlex.join(create_command("sys.exit(2)"))
    result = tulips("referee", "-p1", bot, "-p2", "miser", "--no-clock", "--format", "psyleague")
    assert (json.loads(result.stdout)["errors"], "crash" in result.stderr) == ([1, 0], True)


@require_program("gcc")
def test_debug_option_prints_the_error_and_its_line(tulips, tmp_path):
    (tmp_path / "bot.c").write_text(line := "int main(int n, char** v) { int a[2]; a[n + 1] = 0; }")
    result = tulips("referee", "-p1", "bot.c", "-p2", "miser", "--debug")
    assert f"index 2 out of bounds for type 'int [2]', at bot.c:1: {line}\n" in result.stderr
