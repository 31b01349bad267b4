"""A script runs from its snapshot as it would in place, and reports the files that it uses."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from source_players import RULES, cache_directory, get_comment

from bots import (
    CHEAPEST_TILE_LOOP,
    create_commenting_script,
    create_script,
    require_program,
    write_files,
)
from tulips import Game
from tulips.arena import forfeit_of, referee
from tulips.players.session import list_argument_files, observe_player
from tulips.players.spec import resolve_player
from tulips.referee.game import play_game

__all__ = ["cache_directory"]

PYTHON = shlex.quote(sys.executable)
BOT = create_script(CHEAPEST_TILE_LOOP)


def test_python_bot_finds_its_modules_and_data(tmp_path):
    setup = """
import importlib.resources, pathlib, pkgutil
sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / 'shared'))
sys.path.insert(0, 'vendor')
import near, far, package.inner, namespace.inner
computed = importlib.import_module('compu' + 'ted').x
data = [
    open(near.DATA).read(),
    importlib.resources.files(package).joinpath('data.txt').read_text(),
    pkgutil.get_data('package', 'data.txt').decode(),
    importlib.resources.files(namespace).joinpath('data.txt').read_text(),
]
open('notes.txt', 'w').write(sys.argv[1])
"""
    comment = "{near.x}{far.x}{package.inner.x}{namespace.inner.x}{computed} {data} {__name__}"
    code = {
        "a/bot.py": create_commenting_script(comment, setup),
        "a/computed.py": "x = 5",
        "a/namespace/inner.py": "x = 4",
        "a/package/__init__.py": "",
        "a/package/inner.py": "from .deep import x",
        "a/package/deep.py": "x = 3",
        "shared/near.py": "import os; x = 1; DATA = os.path.dirname(__file__) + '/data.txt'",
        "vendor/far.py": "x = 2",
    }
    data = {"shared/data.txt": "6", "a/package/data.txt": "7", "a/namespace/data.txt": "8"}
    write_files(code | data)
    bot = resolve_player("a/bot.py 'two words'")
    assert set(bot.snapshot.files) == set(code)
    assert set(bot.data_files) == {str(tmp_path / name) for name in data}
    write_files(dict.fromkeys(code, "half written"))
    shutil.rmtree("vendor")
    assert get_comment(bot) == "12345 ['6', '7', '7', '8'] __main__"
    assert Path("notes.txt").read_text() == "two words"


@pytest.mark.parametrize("method", ["spawn", "forkserver", "fork"])
def test_multiprocessing_children_use_the_snapshot(method):
    if sys.platform == "win32" and method != "spawn":
        pytest.skip("Windows can only spawn")
    body = f"""
import multiprocessing
def get_word():
    import word
    return 'old ' + word.WORD
if __name__ == '__main__':
    pool = multiprocessing.get_context({method!r}).Pool(1)
    for turn in read_turns(): print(find_cheapest(turn), pool.apply(get_word))
"""
    files = {"bot.py": create_script(body), "word.py": "WORD = 'old'"}
    write_files(files)
    bot = resolve_player("bot.py")
    write_files({name: text.replace("old", "new") for name, text in files.items()})
    assert get_comment(bot) == "old old"


def test_python_bot_keeps_the_user_sitecustomize(monkeypatch, tmp_path):
    write_files({"site/sitecustomize.py": "import sys; sys.word = 'customized'"})
    write_files({"bot.py": create_commenting_script("{sys.word} {'runtime' in str(sys.path)}")})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    assert get_comment("bot.py") == "customized False"


def test_module_that_loads_after_the_trial_run_is_reported(tmp_path):
    body = "for k, turn in enumerate(read_turns()):\n  if k == 4: import late\n  print(0, k)"
    write_files({"bot.py": create_script(f"import early\n{body}"), "early.py": "", "late.py": ""})
    report = play_game(resolve_player("bot.py"), "miser", Game(1, turns_left=5), RULES)
    assert [usage.files for usage in report.usage] == [{str(tmp_path / "late.py")}, set()]


def test_python_traceback_has_only_the_bot_frames(tmp_path):
    write_files({"bot.py": "input()\nraise KeyError(3)"})
    forfeit = forfeit_of(referee("bot.py", "random", 1, RULES))
    assert (forfeit.cause, forfeit.stderr.count("File ")) == ("crash", 1)
    assert f'File "{tmp_path / "bot.py"}", line 2' in forfeit.stderr


@pytest.mark.parametrize(
    ("name", "expression"),
    [
        pytest.param("a/bot.js", "require('fs').readFileSync(`${__dirname}/data.txt`)"),
        pytest.param(
            "a/bot.mjs", "(await import('fs')).readFileSync(new URL('data.txt', import.meta.url))"
        ),
    ],
)
@require_program("node")
def test_node_bot_reads_data_beside_its_original(name, expression, tmp_path):
    answers = "for (const col of [0, 1, 2]) console.log(0, col, `${word}`);"
    write_files({name: f"const word = {expression}; {answers}", "a/data.txt": "data"})
    bot = resolve_player(name)
    assert (bot.data_files, get_comment(bot)) == ((str(tmp_path / "a/data.txt"),), "data")


def test_import_of_tulips_is_recorded():
    write_files({"engine.py": f"import tulips\n{BOT}", "plain.py": BOT})
    engine, plain = map(resolve_player, ("engine.py", "plain.py"))
    assert (engine.uses_engine, plain.uses_engine) == (True, False)
    assert (list(engine.snapshot.files), engine.data_files) == (["engine.py"], ())


def create_case(command, files, program="sh"):
    return pytest.param(command, files, marks=require_program(program), id=command[-30:])


NODE_EXIT = "require('fs').writeFileSync('errors.txt', '')"
WRAPPER = f'#!/bin/sh\n# notes.txt\ncd "$(dirname "$0")"\nexec {PYTHON} bot.py 2>>errors.txt'
UNRELATED_FILES = dict.fromkeys(("notes.txt", "other.py", "fast.py", "errors.txt", "run.log"), "")


@pytest.mark.parametrize(
    ("command", "files"),
    [
        create_case(f"{PYTHON} bot.py fast", {"bot.py": "import lib.core", "lib/core.py": ""}),
        create_case(f"{PYTHON} a", {"a/__main__.py": "import helper", "a/helper.py": ""}),
        create_case(f"{PYTHON} -m a", {"a/__main__.py": "from . import b", "a/b.py": ""}),
        create_case(f"{PYTHON} -c 'import bot'", {"bot.py": ""}),
        create_case(
            f"{PYTHON} b.py", {"b.py": "open('x/' + 'net'); open('errors.txt', 'a+')", "x/net": ""}
        ),
        create_case(
            f"{PYTHON} c.py",
            {"c.py": "import subprocess; subprocess.run(['./c'])", "c": "#!/bin/sh"},
        ),
        create_case(f"{PYTHON} -I bot.py --net=net.bin run.log", {"bot.py": "", "net.bin": ""}),
        create_case(f"env PYTHONPATH=x {PYTHON} bot.py", {"bot.py": "import b", "x/b.py": ""}),
        create_case("a/run", {"a/run": WRAPPER, "a/bot.py": f"import b\n{BOT}", "a/b.py": ""}),
        create_case(
            "sh run",
            {"run": "./inner; :", "inner": f"#!/bin/sh\n{PYTHON} -I bot.py; :", "bot.py": BOT},
        ),
        create_case(
            "node bot.js", {"bot.js": f"require('./a/b'); {NODE_EXIT}", "a/b.js": ""}, "node"
        ),
        create_case("node bot.mjs", {"bot.mjs": "import './a/b.mjs'", "a/b.mjs": ""}, "node"),
        create_case("node a", {"a/index.js": "require('../b')", "b/index.js": ""}, "node"),
        create_case("ruby bot.rb", {"bot.rb": "require 'json'; require './b'", "b.rb": ""}, "ruby"),
    ],
)
def test_command_uses_the_files_that_it_was_observed_to_use(command, files, tmp_path):
    write_files(UNRELATED_FILES | files)
    assert observe_player(resolve_player(command)).files == {str(tmp_path / name) for name in files}


@require_program("javac")
def test_java_command_uses_the_classes_that_it_loaded():
    main = "class Player { public static void main(String[] a) { new Tree.Node(); } }"
    write_files({"Player.java": main + "class Tree { static class Node {} } class Unused {}"})
    subprocess.run(["javac", "-d", "my classes", "Player.java"], check=True)
    files = observe_player(resolve_player("java -cp 'my classes' Player")).files
    assert {Path(path).stem for path in files} == {"Player", "Tree$Node"}


def test_argument_files_exclude_the_interpreter_and_logs(tmp_path):
    write_files({"bot.py": "", "net.bin": "", "run.log": ""})
    command = resolve_player(f"{PYTHON} bot.py --net=net.bin run.log missing.txt")
    assert list_argument_files(command) == {str(tmp_path / "bot.py"), str(tmp_path / "net.bin")}
    assert list_argument_files(resolve_player("greedy")) == set()
