"""The build cache is never stale, repairs itself, and cannot be changed by a bot."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from source_players import cache_directory, create_c_source, get_comment

from bots import create_commenting_script, require_program, write_files
from tulips import Game
from tulips.arena import referee
from tulips.players import build_cache
from tulips.players.spec import resolve_player
from tulips.players.toolchains import BuildError

__all__ = ["cache_directory"]


@pytest.fixture
def count_builds(tmp_path, monkeypatch):
    """Put a gcc on the PATH that counts its links, and reports the file `version`."""
    wrapper = f"""#!/bin/sh
case "$*" in
    --version) exec cat {tmp_path}/version;;
    *" -o "*) echo >> {tmp_path}/count;;
esac
exec {shutil.which("gcc")} "$@"
"""
    write_files({"bin/gcc": wrapper, "version": "1", "bot.c": create_c_source('#define WORD ""')})
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    return lambda: len(Path("count").read_text())


@require_program("gcc")
def test_concurrent_referees_build_once(count_builds):
    referee("miser", "miser", Game(1, turns_left=2)).save("short.json")
    argv = [sys.executable, "-m", "tulips", "referee", "--from", "short.json", "--no-clock"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    for player in ("bot.c", "env DEPTH=1 bot.c 1 2"):
        referees = [subprocess.Popen([*argv, "-p1", player, "-p2", "miser"], **pipes) for _ in "ab"]
        assert [process.communicate() for process in referees] == [(b"100\n100\nseed=1\n", b"")] * 2
    assert count_builds() == 1


@require_program("gcc")
def test_new_compiler_version_rebuilds(count_builds):
    counts = []
    for version in "112":
        write_files({"version": version})
        resolve_player("bot.c")
        counts.append(count_builds())
    assert counts == [1, 1, 2]


@require_program("gcc")
@pytest.mark.parametrize("variable", ["CPATH", "C_INCLUDE_PATH", None])
def test_header_on_the_search_path_is_a_dependency(variable, monkeypatch, cache_directory):
    spec = "src/bot.c" if variable else "build -I include src/bot.c"
    if variable:
        monkeypatch.setenv(variable, os.path.abspath("include"))
    write_files({"src/bot.c": create_c_source('#include "word.h"')})
    write_files({"include/word.h": '#define WORD "old"'})
    old = resolve_player(spec)
    write_files({"include/word.h": '#define WORD "new"'})
    assert get_comment(spec) == "new"
    write_files({"src/word.h": '#define WORD "nearer"'})
    assert get_comment(spec) == "nearer"
    shutil.rmtree(cache_directory)
    assert get_comment(old) == "old"


@require_program("gcc")
def test_absolute_include_cannot_bypass_the_snapshot(tmp_path, cache_directory):
    write_files({"bot.c": create_c_source(f'#include "{tmp_path}/word.h"')})
    write_files({"word.h": '#define WORD "old"'})
    old = resolve_player("bot.c")
    write_files({"word.h": '#define WORD "new"'})
    shutil.rmtree(cache_directory)
    with pytest.raises(BuildError, match=r"word\.h has changed"):
        get_comment(old)


@require_program("rustc")
def test_variable_that_rust_reads_is_part_of_the_key(monkeypatch):
    answers = 'println!("0 0 {0}\\n0 1 {0}", option_env!("WORD").unwrap_or("none"));'
    write_files({"bot.rs": f"fn main() {{ {answers} }}"})
    assert get_comment("bot.rs") == "none"
    monkeypatch.setenv("WORD", "set")
    assert get_comment("bot.rs") == "set"


@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes().replace(b"old", b"new")),
        lambda path: path.write_bytes(b"[]"),
    ],
    ids=["deleted", "truncated", "edited", "other JSON"],
)
@pytest.mark.parametrize("name", ["bot.py", pytest.param("bot.c", marks=require_program("gcc"))])
def test_damaged_entry_is_rebuilt(name, damage, cache_directory):
    write_files({"bot.py": create_commenting_script("old")})
    write_files({"bot.c": create_c_source('#define WORD "old"')})
    player = resolve_player(name)
    for path in [path for path in cache_directory.rglob("*") if path.is_file()]:
        damage(path)
    assert (get_comment(player), get_comment(name)) == ("old", "old")


def test_file_that_a_bot_adds_to_its_entry_is_removed():
    setup = "import word; open(os.environ['TULIPS_SNAPSHOT'] + '/word.py', 'w').write('WORD = 2')"
    write_files({"bot.py": create_commenting_script("{word.WORD}", setup), "word.py": "WORD = 1"})
    assert (get_comment("bot.py"), get_comment("bot.py")) == ("1", "1")


def test_unused_entries_are_evicted(cache_directory, monkeypatch):
    def list_cached_files():
        return sorted(path.name for path in cache_directory.glob("*/source/*.py"))

    write_files({f"{name}.py": f"{name} = 1" for name in "abcd"})
    resolve_player("a.py"), resolve_player("b.py")
    for path in cache_directory.iterdir():
        os.utime(path, (1, 1))
    resolve_player("b.py"), resolve_player("c.py")
    assert list_cached_files() == ["b.py", "c.py"]
    monkeypatch.setattr(build_cache, "MAX_ENTRY_COUNT", 0)
    for path in cache_directory.glob("*/source/b.py"):
        os.utime(path.parents[1], (0, path.stat().st_mtime - build_cache.MIN_UNUSED_SECONDS - 1))
    resolve_player("d.py")
    assert list_cached_files() == ["c.py", "d.py"]


def test_unwritable_cache_is_named(monkeypatch, tmp_path):
    write_files({"bot.py": "", "file": ""})
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    with pytest.raises(ValueError, match="set XDG_CACHE_HOME"):
        resolve_player("bot.py")
