import random
import subprocess
import sys

import pytest
from projects import (
    C_PROJECT,
    CARGO_PROJECT,
    CPP_PROJECT,
    PYTHON_PROJECT,
    RUST_PROJECT,
    write_project,
)

from tulips.arena import Rules, referee
from tulips.submission.python_bundler import bundle_python

NO_CLOCK = Rules(turn_ms=None, first_turn_ms=None)
LONG_COMMENT = "".join(f" Comment line number {index}.\n//" for index in range(5000))


def get_moves(player):
    return [turn.move for turn in referee(player, "greedy", 77, NO_CLOCK).turns]


@pytest.mark.parametrize(
    ("files", "player", "output"),
    [
        (C_PROJECT, "build -DSHIFT=9 main.c", "bot.c"),
        (CPP_PROJECT, "main.cpp", "bot.cpp"),
        (RUST_PROJECT, "main.rs", "bot.rs"),
        (CARGO_PROJECT, "Cargo.toml", "bot.rs"),
        (PYTHON_PROJECT, "main.py", "bot.py"),
    ],
    ids=["c", "cpp", "rust", "cargo", "python"],
)
def test_bundle_plays_like_the_project_on_another_field(
    tulips, tmp_path, monkeypatch, files, player, output
):
    write_project(tmp_path, files)
    result = tulips("bundle", player, "-o", f"out/{output}")
    assert "of 100,000 characters\nBuilt alone, it made the same" in result.stdout
    monkeypatch.chdir(tmp_path)
    expected = get_moves(player)
    for name in files:
        (tmp_path / name).unlink()
    monkeypatch.chdir(tmp_path / "out")
    assert get_moves(output) == expected
    assert len(expected) > 40


def test_python_bundle_has_unexecuted_imports_and_no_unrelated_file(tulips, tmp_path):
    write_project(tmp_path, PYTHON_PROJECT)
    tulips("bundle", "main.py", "-o", "bot.py")
    text = (tmp_path / "bot.py").read_text("utf-8")
    assert ("UNUSED_CONSTANT" in text, "PRIVATE_NOTE" in text) == (True, False)
    assert str(tmp_path) not in text


def test_python_bundle_supports_multiprocessing(tmp_path):
    main = b"""import multiprocessing, helper
def square(x): return helper.multiply(x, x)
if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool: print(pool.map(square, [2, 3]))
"""
    files = {tmp_path / "main.py": main, tmp_path / "helper.py": b"multiply = int.__mul__"}
    (tmp_path / "bot.py").write_text(bundle_python(files, tmp_path / "main.py", tmp_path), "utf-8")
    assert subprocess.check_output([sys.executable, tmp_path / "bot.py"]).strip() == b"[4, 9]"


@pytest.mark.parametrize(
    ("files", "main", "comment"),
    [
        (C_PROJECT, "main.c", f"//{LONG_COMMENT}\n"),
        (RUST_PROJECT, "main.rs", f"//{LONG_COMMENT}\n"),
        (PYTHON_PROJECT, "main.py", f"#{LONG_COMMENT.replace('//', '#')}\n"),
    ],
    ids=["c", "rust", "python"],
)
def test_comments_are_removed_to_fit_the_limit(tulips, tmp_path, files, main, comment):
    write_project(tmp_path, files | {main: files[main] + comment})
    assert "characters, without comments" in tulips("bundle", main, "-o", "bot.txt").stdout
    assert "Comment line" not in (tmp_path / "bot.txt").read_text("utf-8")


def test_oversized_bundle_fails_with_the_excess(tulips, tmp_path):
    write_project(tmp_path, PYTHON_PROJECT | {"offsets.bin": random.Random(1).randbytes(200_000)})
    assert "exceeds the limit by 1" in tulips("bundle", "main.py", "-o", "b.py", status=1).stderr


@pytest.mark.parametrize(
    ("read_shift", "message"),
    [
        ('fscanf(file, "%d", &shift);', "run alone in an empty directory, forfeits"),
        ('if (file) fscanf(file, "%d", &shift);', "the bundle plays other moves"),
    ],
)
def test_data_file_read_at_run_time_fails_verification(tulips, tmp_path, read_shift, message):
    setup = f'int shift = 0; FILE *file = fopen("shift.txt", "r"); {read_shift}\n    char rows'
    main = C_PROJECT["main.c"].replace("char rows", setup).replace("SHIFT", "shift")
    write_project(tmp_path, C_PROJECT | {"main.c": main, "shift.txt": "7"})
    assert message in tulips("bundle", "main.c", "-o", "bot.c", status=1).stderr
    assert not (tmp_path / "bot.c").exists()


def test_random_bot_is_not_reported_as_identical(tulips, tmp_path):
    main = PYTHON_PROJECT["main.py"].replace("OFFSETS[turns]", "random.randrange(99)")
    write_project(tmp_path, PYTHON_PROJECT | {"main.py": f"import random\n{main}"})
    assert "could not be compared" in tulips("bundle", "main.py", "-o", "bot.py").stdout


def test_only_an_unmodified_bundle_is_overwritten(tulips, tmp_path):
    write_project(tmp_path, PYTHON_PROJECT)
    tulips("bundle", "main.py", "-o", "bot.py")
    tulips("bundle", "main.py", "-o", "bot.py")
    refused = tulips("bundle", "main.py", "-o", "unrelated.py", status=1)
    assert "refusing to overwrite" in refused.stderr
    refused = tulips("bundle", "main.py", "-o", "main.py", "--force", status=1)
    assert "is a file of the project" in refused.stderr
    assert (tmp_path / "main.py").read_text() == PYTHON_PROJECT["main.py"]


@pytest.mark.parametrize(
    ("player", "output", "message"),
    [
        ("greedy", "bot.py", "expected the main file"),
        ("main.py 3", "bot.py", "passes no arguments"),
        ("main.py", "bot.cpp", "the bundle is Python"),
    ],
)
def test_unsuitable_arguments_are_refused(tulips, tmp_path, player, output, message):
    write_project(tmp_path, PYTHON_PROJECT)
    assert message in tulips("bundle", player, "-o", output, status=1).stderr


def test_data_file_at_an_absolute_path_fails_verification(tulips, tmp_path):
    main = PYTHON_PROJECT["main.py"].replace('"late.txt"', repr(str(tmp_path / "late.txt")))
    write_project(tmp_path, PYTHON_PROJECT | {"main.py": main})
    assert "still reads" in tulips("bundle", "main.py", "-o", "bot.py", status=1).stderr
    assert not (tmp_path / "bot.py").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_python_bundle_removes_the_files_of_killed_runs(tmp_path):
    files = {tmp_path / "main.py": b"import os; os.kill(os.getpid(), 9)", tmp_path / "a.py": b""}
    script = bundle_python(files, tmp_path / "main.py", tmp_path)
    for _ in range(3):
        subprocess.run([sys.executable, "-c", script], env={"TMPDIR": str(tmp_path)})
    assert len(list(tmp_path.iterdir())) == 1
