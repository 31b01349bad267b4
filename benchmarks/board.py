"""The board's latencies in Chromium, or with `--minutes N` its memory during a long analysis."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright
from timing import print_table

from tulips import Game
from tulips.arena import referee

# A field of 16 by 16 tiles is the slowest to draw.
SEED = next(seed for seed in range(1000) if Game(seed).width == Game(seed).height == 16)
CLICK_COUNT = 12
START_COUNT = 3
# Long enough for a search to fill its memory.
SECONDS_PER_POSITION = 20

type Row = tuple[str, str, str]


@contextmanager
def open_board(page: Page, start: object) -> Iterator[psutil.Process]:
    with tempfile.TemporaryDirectory() as data_directory:
        command = [sys.executable, "-m", "tulips", "board", "--no-open", str(start)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        environment = os.environ | {"XDG_DATA_HOME": data_directory}
        server = psutil.Popen(command, env=environment, text=True, **pipes)
        try:
            page.goto(server.stdout.readline())
            page.wait_for_function("() => document.body.dataset.mode")
            page.keyboard.press("Escape")
            yield server
        finally:
            page.goto("about:blank")
            server.kill()
            server.communicate()


def format_row(label: str, times_ms: list[float]) -> Row:
    return label, f"{statistics.median(times_ms):.0f} ms", f"{max(times_ms):.0f} ms"


def wait_for_condition(page: Page, condition: str, start_time: float) -> float:
    """Wait for the JavaScript `condition`, and return the milliseconds since `start_time`."""
    page.wait_for_function(f"() => {condition}")
    return 1e3 * (time.perf_counter() - start_time)


def measure_startup(page: Page) -> Iterator[Row]:
    times_ms = []
    for _ in range(START_COUNT):
        start_time = time.perf_counter()
        with open_board(page, SEED):
            times_ms.append(1e3 * (time.perf_counter() - start_time))
    yield format_row("from the command to a playable page", times_ms)


def click_soil(page: Page, condition: str) -> None:
    """Plant on soil, and wait for `condition`. Polling at once would slow down the page."""
    soil = page.locator("#tiles [href='#tile-S']")
    soil.nth(37 * soil.count() % 101).click(delay=50)
    time.sleep(0.4)
    page.wait_for_function(f"() => {condition}")


def measure_clicks(page: Page) -> Iterator[Row]:
    def pop_timings(name: str) -> list[float]:
        return page.evaluate(f"timings.{name}.splice(0)")

    with open_board(page, SEED):
        hint_times_ms = []
        for _ in range(CLICK_COUNT):
            click_soil(page, "!document.getElementById('hint').disabled")
            start_time = time.perf_counter()
            page.keyboard.press("h")
            has_hint = "document.querySelector('#hint-marks rect')"
            hint_times_ms.append(wait_for_condition(page, has_hint, start_time))
        yield format_row("from a click in a game to its flower", pop_timings("flower"))
        yield format_row("to the new position", pop_timings("position"))
        yield format_row("from the hint key to the hint", hint_times_ms)
        page.keyboard.press("a")
        page.wait_for_selector("#review-progress", state="hidden")
        for name in ("flower", "position", "analysis"):
            pop_timings(name)
        for _ in range(CLICK_COUNT):
            click_soil(page, "document.getElementById('node-count').textContent")
        yield format_row("from a click during a search to its flower", pop_timings("flower"))
        yield format_row("to the new position", pop_timings("position"))
        yield format_row("to its first analysis", pop_timings("analysis"))


def measure_reviews(page: Page) -> Iterator[Row]:
    pairings = [("bot:level=1", "bot:level=2"), ("greedy", "bot:level=5")] * 2
    first_times_ms, total_times_ms = [], []
    with tempfile.TemporaryDirectory() as directory:
        for index, players in enumerate(pairings):
            referee(*players, SEED + index).save(Path(directory, f"{index}.json"))
        with open_board(page, directory):
            for index in range(len(pairings)):
                page.wait_for_selector("#game-rows a")
                start_time = time.perf_counter()
                page.evaluate(f"location.hash = 'file={index}.json'")
                page.wait_for_function("() => document.body.dataset.mode === 'analyse'")
                has_mistake = "document.querySelector('.judgement')"
                first_times_ms.append(wait_for_condition(page, has_mistake, start_time))
                is_done = "document.getElementById('review-progress').hidden"
                total_times_ms.append(wait_for_condition(page, is_done, start_time))
                page.keyboard.press("g")
    yield format_row("from opening a whole game to its first mistakes", first_times_ms)
    yield format_row("to its whole review", total_times_ms)


def measure_memory(page: Page, minutes: float) -> Iterator[Row]:
    server_mb, page_mb = [], []
    devtools = page.context.new_cdp_session(page)
    with open_board(page, SEED) as server:
        page.keyboard.press("a")
        for _ in range(max(2, round(60 * minutes / SECONDS_PER_POSITION))):
            time.sleep(SECONDS_PER_POSITION)
            devtools.send("HeapProfiler.collectGarbage")
            server_mb.append(server.memory_info().rss / 2**20)
            page_mb.append(devtools.send("Runtime.getHeapUsage")["usedSize"] / 2**20)
            page.locator(".candidate button").first.click()
        page.goto("about:blank")
        time.sleep(1)
        idle_percent, idle_mb = server.cpu_percent(interval=3), server.memory_info().rss / 2**20
    for name, sizes in (("server", server_mb), ("page's heap", page_mb)):
        size_range = f"{sizes[0]:.1f} to {sizes[-1]:.1f} MB"
        yield f"the {name}, over {minutes:g} minutes", size_range, f"{max(sizes):.1f} MB"
    yield "the server after the page closes", f"{idle_percent:.1f}% CPU, {idle_mb:.0f} MB", ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=0, help="measure memory, not latency")
    minutes = parser.parse_args().minutes
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.add_init_script(path=Path(__file__).with_suffix(".js"))
        latencies = measure_startup(page), measure_clicks(page), measure_reviews(page)
        sections = [measure_memory(page, minutes)] if minutes else latencies
        print_table(["", "median", "worst"], [row for section in sections for row in section])
