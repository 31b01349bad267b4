"""The page that `tulips view` writes, in Chromium."""

import re
from pathlib import Path

import pytest

import tulips.web
from models import STAR
from pages import (
    HOSTILE_TEXT,
    LAPTOP,
    PHONE,
    copy_text,
    create_missed_star_replay,
    get_tile,
    is_in_viewport,
    open_pages,
)
from tulips import Game, Termination
from tulips.arena import Replay, Turn, referee
from tulips.review import review
from tulips.web.viewer import write_page


@pytest.fixture
def view_replay(browser, tulips, tmp_path):
    with open_pages(browser) as open_page:

        def view_replay(replay, *options, game_review=None, device=LAPTOP, **page_options):
            if game_review:
                write_page(replay, tmp_path / "game.html", game_review)
            else:
                replay.save(tmp_path / "game.json")
                tulips("view", "game.json", "--no-open", *options)
            url = (tmp_path / "game.html").as_uri()
            return open_page(url, device | {"offline": True}, **page_options)

        yield view_replay


def test_playback_escapes_text_and_copies_input(view_replay):
    game = Game(rows=STAR, turns_left=2)
    for move in [(7, 4), (7, 0), (3, 3), (0, 0)]:
        game.play(move)
    replay = Replay.of(game, (HOSTILE_TEXT, "second"))
    first_turn = Turn((7, 4), 2.5, HOSTILE_TEXT, HOSTILE_TEXT)
    replay = replay._replace(turns=(first_turn, *replay.turns[1:]))
    page = view_replay(replay)
    assert page.locator("#field .tile").count() == 64
    page.keyboard.press("ArrowRight")
    texts = [page.text_content(selector) for selector in ("#comment", "#stderr", "#tulips .name")]
    assert (texts, page.locator("img").count()) == ([HOSTILE_TEXT] * 3, 0)
    page.click("#forward")
    assert Game.from_input(copy_text(page, "#copy-input")) == replay.game(1)
    get_tile(page, 3, 3).hover()
    description = page.text_content("#tile-description")
    assert description == "Row 3, column 3: soil, free. Harvests 25 for 196,417"
    page.locator("#ply-slider").fill("3")
    assert page.locator("#turn-marks .harvested").count() == 25
    assert page.text_content("#tulips .gold") == "196,517"
    assert page.locator("#gold-chart text").all_text_contents() == ["0", "100K"]
    page.keyboard.press("Home")
    page.keyboard.press(" ")
    page.wait_for_selector("#ply:has-text('4 / 4')")
    page.click("#stars")
    page.reload()
    page.wait_for_selector("#star-marks .label")


def test_review_lists_turning_point_and_offers_retry(view_replay):
    page = view_replay(create_missed_star_replay(), "--analyse")
    mistake = page.locator(".judgement").first
    for text in ("Turning point", "Blunder", "Ply 1: (7, 4)", "better (3, 3)"):
        assert text in mistake.text_content()
    assert page.locator("#evaluation-chart .turning-point").count() == 1
    assert page.text_content("#current-chance") in ("99%", "100%")
    assert re.fullmatch(r"\+19\dK", page.text_content("#current-lead"))
    page.click("#review-sides [value=daisies]")
    assert page.locator(".judgement:has([href='#tile-T'])").count() == 1
    page.click("#review-sides [value=tulips]")
    page.keyboard.press("m")
    assert page.get_attribute("#field .suggested", "x") == str(3 * 40 + 2)
    page.locator("#selection-text .tile-reference:text-is('(3, 3)')").first.hover()
    assert page.get_attribute("#highlight-marks rect", "y") == str(3 * 40 + 2)
    page.keyboard.press("r")
    assert page.locator("#field .suggested").count() == 0
    for move, expected_text in [((7, 7), "Not (7, 7)"), ((3, 3), "Yes, (3, 3)")]:
        get_tile(page, *move).click()
        assert page.text_content("#selection-text").startswith(expected_text)


def test_review_figures_match_and_field_stays_visible(view_replay):
    replay = referee("bot:level=1", "greedy", Game(2, turns_left=40))
    game_review = review(replay, nodes=200)
    page = view_replay(replay, game_review=game_review)
    listed_plies = [int(row.get_attribute("value")) for row in page.locator(".judgement").all()]
    assert listed_plies == [move.ply for move in (*game_review.mistakes, *game_review.finds)]
    accuracy = int(game_review.accuracy["tulips"] + 0.5)
    assert page.text_content("#tulips-accuracy") == f"Tulips {accuracy}%"
    for mistake in game_review.mistakes[:2]:
        page.keyboard.press("m")
        assert page.text_content("#selection-text") == mistake.text
    for selector in ("#field", "#transport", "#judgements", "#selection"):
        assert is_in_viewport(page, selector)
    page.set_viewport_size(PHONE["viewport"])
    page.locator("#turn").scroll_into_view_if_needed()
    assert not is_in_viewport(page, "#field")
    page.locator(".judgement").last.click()
    assert is_in_viewport(page, "#field")


def test_page_works_in_sandboxed_frame(browser, tmp_path):
    (tmp_path / "notebook.html").write_text(create_missed_star_replay()._repr_html_(), "utf-8")
    with open_pages(browser) as open_page:
        page = open_page((tmp_path / "notebook.html").as_uri(), ready_selector="iframe")
        frame = page.frame_locator("iframe")
        frame.locator("#last").click()
        assert frame.locator("#status").text_content() == "Daisies win, 490 gold to 0"


def test_timeout_is_shown_as_lower_bound(view_replay):
    game = Game(1)
    game.forfeit(Termination.NO_ANSWER)
    page = view_replay(Replay.of(game)._replace(turns=(Turn(None, 51.1, "no answer"),)))
    page.keyboard.press("End")
    assert page.text_content("#turn-text") == "Tulips forfeit: no answer in time (over 51.1 ms)"


def test_browser_without_javascript_gets_message(view_replay):
    device = LAPTOP | {"java_script_enabled": False}
    page = view_replay(create_missed_star_replay(), device=device, ready_selector="body")
    assert page.inner_text("body").startswith("This page needs JavaScript")


def test_page_declares_every_termination():
    source = Path(tulips.web.__file__).with_name("static").joinpath("js/shared/types.js")
    assert set(re.findall(r'"([A-Z_]+)"', source.read_text())) == set(Termination.__members__)
