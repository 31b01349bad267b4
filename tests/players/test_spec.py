"""The text and objects that name a player."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from source_players import RULES, cache_directory, get_comment

from bots import CHEAPEST_TILE_LOOP, create_commenting_script, create_script, write_files
from tulips import Bot
from tulips.arena import Match, referee
from tulips.players.spec import Command, Source, get_thread_count, is_thread_safe, resolve_player

__all__ = ["cache_directory"]

BOT = create_script(CHEAPEST_TILE_LOOP)
requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs executable scripts")


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("./no-such-bot", "no-such-bot was not found"),
        ("old.cpp", r"old\.cpp was not found"),
        (f'"{sys.executable}" -u missing.py', r"missing\.py was not found"),
        ("'unclosed", "cannot parse the command"),
        ("", "empty"),
        ("env A=1", "empty"),
        ("bot.php", r'C\+\+ \(\.cpp\), .* Ruby \(\.rb\)\. .*"INTERPRETER bot\.php"'),
        ("env A=1 bot.php", "neither an executable nor a source file"),
        ("empty", "neither a Cargo project nor a saved match"),
        ("build -O2 missing.cpp", "expected build FLAG... FILE"),
        ("build -DDEPTH=3 bot.py", "env DEPTH=3 FILE"),
        ("THREADS=1 no-such-bot x", "start with env"),
    ],
)
def test_unusable_player_is_explained(spec, expected):
    write_files({"bot.php": "<?php", "bot.py": ""})
    # On a Windows drive, every file has the executable bit.
    Path("bot.php").chmod(0o755)
    os.mkdir("empty")
    with pytest.raises(ValueError, match=expected):
        resolve_player(spec)


def test_missing_compiler_is_named(monkeypatch):
    write_files({"bot.cpp": ""})
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ValueError, match=r"'bot.cpp': C\+\+ needs g\+\+ or clang\+\+"):
        resolve_player("bot.cpp")


@requires_posix
def test_only_a_script_that_can_run_by_itself_is_a_command():
    write_files({"own.py": f"#!{sys.executable}\n{BOT}", "plain.py": BOT})
    Path("crlf.py").write_text(f"#!/usr/bin/env python\n{BOT}", newline="\r\n")
    Path("unmarked.py").write_text(f"#!/usr/bin/env python\n{BOT}")
    for name in ("plain.py", "crlf.py"):
        Path(name).chmod(0o755)
    specs = ("own.py", "./own.py --fast", "plain.py", "crlf.py", "unmarked.py")
    assert [type(resolve_player(spec)) for spec in specs] == [Command] * 2 + [Source] * 3
    assert get_comment("own.py") == get_comment("crlf.py") == ""


@pytest.mark.parametrize("program", ["", f'"{sys.executable}"'])
def test_env_sets_variables_and_takes_placeholders(program):
    write_files({"bot.py": create_commenting_script("{os.environ['WORD']} {sys.argv[1]}")})
    base = resolve_player(f"env 'WORD=a={{x}} b' {program} bot.py {{x}}")
    assert get_comment(base.substitute(lambda text: text.replace("{x}", "7"))) == "a=7 b 7"


def test_flags_of_a_script_go_to_its_interpreter():
    write_files({"bot.py": create_commenting_script("{__debug__}")})
    assert (get_comment("bot.py"), get_comment("build -O bot.py")) == ("True", "False")


def test_any_player_can_be_named():
    players = [("first legal", lambda game: game.legal_moves()[0]), ("quick", Bot(nodes=1))]
    assert referee(*players, 1).players == ("first legal", "quick")
    assert referee("v1.2=greedy", "бот=bot:nodes=1", 1).players == ("v1.2", "бот")


@requires_posix
def test_equals_sign_in_a_path_or_argument_is_not_a_name():
    write_files({"lr=0.1/bot": "#!/bin/sh", "a=greedy": "#!/bin/sh", "x=1.py": BOT})
    for spec in ("lr=0.1/bot -v", "a=greedy", "x=1.py", "bot:level=2", "env A=greedy sh"):
        assert resolve_player(spec).name == spec


def test_saved_snapshot_is_a_player():
    script = create_commenting_script("{word.WORD} {sys.argv[1:]}", "import word")
    write_files({"here/a.py": script, "here/b.py": BOT, "here/word.py": "WORD = 'old'"})
    os.chdir("here")
    Match(["v1=a.py 7", "b.py"], 2, rules=RULES, folder="m@1").run()
    archive = f"m@1/source-{resolve_player('a.py 7').snapshot.digest[:16]}.zip"
    write_files({"a.py": "def (", "word.py": "WORD = 'new'"})
    for spec in ("m@1@v1", "old=m@1@a.py", archive):
        assert get_comment(spec) == "old ['7']"
    os.chdir("..")
    shutil.move("here", "there")
    assert get_comment("there/m@1@v1 8") == "old ['8']"
    for spec in ("there/m@1", "there/m@1@v2"):
        with pytest.raises(ValueError, match=r"NAME is one of 'v1', 'b\.py'"):
            resolve_player(spec)


@pytest.mark.parametrize("name", ["source-match", "compiled-match"])
def test_snapshot_of_release_0_2_is_a_player(release_0_2, name):
    source = resolve_player(release_0_2 / name)
    assert source.flags[:1] == (("-O2",) if name == "compiled-match" else ())
    assert referee(source, "miser", 1, RULES).outcome.reason == "last turn"


def test_concurrency_properties_of_players():
    specs = ("greedy", "bot:threads=2", lambda game: 0, Bot(evaluator=Bot().evaluate))
    players = list(map(resolve_player, specs))
    assert list(map(get_thread_count, players)) == [1, 2, 1, 1]
    assert list(map(is_thread_safe, players)) == [True, True, False, False]
