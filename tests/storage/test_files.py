import errno
import os
import subprocess
import sys

import pytest

from tulips._storage import atomic
from tulips._storage.atomic import write_atomically
from tulips._storage.checksum import ChecksumFooter, compute_digest
from tulips._storage.lock import lock_directory
from tulips._storage.overwrite import check_overwrite, is_replaceable
from tulips._storage.reading import read_file

FOOTER = ChecksumFooter(b"# ")


def create_failing_replace(error_code, failure_count=10**9):
    real_replace, attempts = os.replace, iter(range(10**9))

    def replace(source, target):
        if next(attempts) < failure_count:
            raise OSError(error_code, os.strerror(error_code), source)
        real_replace(source, target)

    return replace


def test_failed_write_preserves_the_file_and_names_it(tmp_path, monkeypatch):
    path = tmp_path / "file"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "replace", create_failing_replace(errno.ENOSPC))
    with pytest.raises(OSError, match="No space") as caught:
        write_atomically(path, b"new")
    assert caught.value.filename == str(path)
    assert (os.listdir(tmp_path), path.read_bytes()) == (["file"], b"old")


@pytest.mark.parametrize("failure_count", [2, 99])
def test_write_succeeds_when_windows_denies_the_rename(tmp_path, monkeypatch, failure_count):
    path = tmp_path / "file"
    path.write_bytes(b"older")
    monkeypatch.setattr(atomic, "_IS_WINDOWS", True)
    monkeypatch.setattr(atomic, "_RETRY_DELAYS_SECONDS", (0,) * 5)
    monkeypatch.setattr(os, "replace", create_failing_replace(errno.EACCES, failure_count))
    write_atomically(path, b"new")
    assert (os.listdir(tmp_path), path.read_bytes()) == (["file"], b"new")


def test_write_succeeds_while_a_reader_has_the_file_open(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"older")
    with path.open("rb"):
        write_atomically(path, b"new")
    assert (os.listdir(tmp_path), path.read_bytes()) == (["file"], b"new")


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes and symbolic links")
def test_write_preserves_the_mode_and_the_symlink(tmp_path):
    path, link = tmp_path / ("n" * 255), tmp_path / "link"
    path.touch(0o700)
    link.symlink_to(path)
    write_atomically(link, b"new")
    assert (link.is_symlink(), path.read_bytes()) == (True, b"new")
    assert path.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"", True),
        (FOOTER.append_to(b"a\nb\n"), True),
        (b"\xef\xbb\xbf" + FOOTER.append_to(b"a\nb\n").replace(b"\n", b"\r\n"), True),
        (FOOTER.append_to(b"a\nb\n").replace(b"a\n", b"c\n"), False),
        (FOOTER.append_to(b"a\nb\n") + b"note", False),
        (b"recorded", True),
        (b"other", False),
    ],
)
def test_only_empty_or_unmodified_files_are_replaceable(tmp_path, content, expected):
    path = tmp_path / "file"
    path.write_bytes(content)
    assert is_replaceable(path, FOOTER, digests=[compute_digest(b"recorded")]) == expected


def test_check_overwrite_rejects_foreign_and_unwritable_paths(tmp_path):
    path = tmp_path / "file"
    check_overwrite(tmp_path / "new" / "deep" / "file")
    check_overwrite(os.devnull)
    path.write_bytes(b"other")
    with pytest.raises(ValueError, match=r"refusing to overwrite .*file: "):
        check_overwrite(path, FOOTER)
    check_overwrite(path, force=True)
    assert os.listdir(tmp_path) == ["file"]
    for unwritable in (tmp_path, f"{tmp_path}/new/", path / "below"):
        with pytest.raises(ValueError, match=r"is a directory|cannot write") as caught:
            check_overwrite(unwritable, force=True)
        assert str(unwritable) in str(caught.value)


def test_read_file_enforces_its_limit(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"1234")
    assert read_file(path, 4) == b"1234"
    with pytest.raises(ValueError, match="the limit is 3 bytes"):
        read_file(path, 3)


@pytest.mark.skipif(os.name == "nt", reason="needs a FIFO and /dev/zero")
def test_read_file_does_not_block_on_special_files(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with pytest.raises(ValueError, match="fifo: not a regular file"):
        read_file(tmp_path / "fifo", 4, regular_only=True)
    with pytest.raises(ValueError, match="too large"):
        read_file("/dev/zero", 4)


def test_directory_lock_is_exclusive_and_released_by_a_kill(tmp_path):
    directory = tmp_path / "run"
    code = (
        "import sys\nfrom tulips._storage.lock import lock_directory\n"
        "with lock_directory(sys.argv[1]): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, directory], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(ValueError, match="run is in use"), lock_directory(directory):
            pass
        holder.kill()
    with (
        lock_directory(directory),
        pytest.raises(ValueError, match="run is in use"),
        lock_directory(directory),
    ):
        pass
