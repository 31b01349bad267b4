import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

DATA = Path(__file__).parent / "data"


@pytest.fixture(autouse=True, scope="session")
def _isolate_build_cache(tmp_path_factory):
    """Redirect the build cache, so that no test writes in the user's."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def browser():
    """Chromium, scoped to a module because Playwright runs an event loop in this thread."""
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
    if path is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def board(tmp_path):
    """Starts `tulips board` in a temporary directory, which also holds its saved games."""
    processes = []

    def start(*arguments, **environment):
        command = [sys.executable, "-m", "tulips", "board", *map(str, arguments)]
        command += [] if "BROWSER" in environment else ["--no-open"]
        data_home = dict.fromkeys(("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(tmp_path))
        environment = os.environ | data_home | environment
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(
            process := subprocess.Popen(command, cwd=tmp_path, env=environment, **pipes)
        )
        process.address = process.stdout.readline().strip()
        return process

    yield start
    for process in processes:
        process.kill()
        output = "".join(process.communicate())
        assert "Traceback" not in output
        assert process.address.partition("key=")[2] not in output


@pytest.fixture
def released(tmp_path):
    """A copy of the files that release 0.1.0 wrote."""
    return shutil.copytree(DATA / "release-0.1", tmp_path / "released")


@pytest.fixture
def release_0_2(tmp_path):
    """A copy of the files that release 0.2.0 wrote."""
    return shutil.copytree(DATA / "release-0.2", tmp_path / "release-0.2")


@pytest.fixture
def official():
    """Recordings of the official referee: all of them in CI, and else the few that are here."""
    complete_set = Path(__file__).parents[2] / "shared" / "official"
    return complete_set if complete_set.is_dir() else DATA / "official"


@pytest.fixture
def shared():
    """Reference files that CI has beside the checkout, and users do not."""
    directory = Path(__file__).parents[2] / "shared"
    if not (directory / "official").is_dir():
        pytest.skip("no reference files beside the checkout")
    return directory


@pytest.fixture
def tulips(tmp_path):
    """Runs `python -m tulips ...` in a temporary directory, and fails on any traceback."""

    def run(*arguments, stdin=b"", module="tulips", status=0):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        data = stdin.encode() if isinstance(stdin, str) else stdin
        result = subprocess.run(command, input=data, capture_output=True, cwd=tmp_path, timeout=300)
        result.stdout, result.stderr = (
            data.decode().replace(os.linesep, "\n") for data in (result.stdout, result.stderr)
        )
        assert "Traceback" not in result.stderr
        assert result.returncode == status, result.stderr
        return result

    return run
