"""The board as a person uses it, in Chromium."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import bots
from models import STAR, field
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
from tulips import Game
from tulips.arena import Match, Replay, list_games, referee, select_games
from tulips.review import load_suite
from tulips.web.board.tutorial import LESSONS, play_lesson

EMPTY_FIELD = "8/8/8/8/8/8/8/8 tulips 100 100 9"


@pytest.fixture
def open_page(browser):
    with open_pages(browser) as open_page:
        yield open_page


def open_first_visit(open_page, process, device=LAPTOP):
    page = open_page(process.address, device)
    page.click("#rules-close")
    return page


def open_tab(page, url):
    """Open `url` in the browser profile of `page`, which has the key."""
    tab = page.context.new_page()
    tab.goto(url)
    return tab


def wait_for_ply(page, ply, last_ply=None):
    expect(page.locator("#ply")).to_have_text(f"{ply} / {ply if last_ply is None else last_ply}")


def plant_flower(page, move, expected_ply):
    get_tile(page, *move).click()
    wait_for_ply(page, expected_ply)


def get_displayed_game(page):
    return Game.from_notation(copy_text(page, "#copy-notation"))


def download_replay(page):
    with page.expect_download() as download:
        page.click("#save")
    return Replay.load(download.value.path())


def submit_new_game(page, *choices):
    for choice in choices:
        page.check(f"#new-form [value='{choice}']")
    page.click("#start")
    expect(page.locator("#new-dialog")).to_be_hidden()


def paste_text(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+v")


def test_short_game_ends_with_review_rating_and_next_opponent(board, open_page):
    page = open_page(board(1).address)
    page.click("#rules-short-game")
    expect(page.locator("#status")).to_have_text("Your move · 30 turns left")
    assert page.locator(".name").all_text_contents() == ["You", "Computer (Elo 400)"]
    for turn in range(30):
        page.locator("#tiles [href='#tile-S']").first.click()
        wait_for_ply(page, 2 * turn + 2)
    replay = download_replay(page)
    assert (replay.seed, replay.players[0], replay.outcome.reason) == (1, "you", "last turn")
    assert page.text_content("#tulips .gold") == f"{replay.outcome.scores[0]:,}"
    is_win = replay.outcome.winner == "tulips"
    expect(page.locator("#status b")).to_have_text("You win!" if is_win else "You lose")
    expect(page.locator("#rating")).to_contain_text(f"Your rating is {591 if is_win else 209}")
    expect(page.locator("#review-progress")).to_be_hidden()
    page.keyboard.press("m")
    assert not re.search(r"\b(ply|tulips|bot:)", page.inner_text("#review-column"), re.IGNORECASE)
    for selector in ("#field", "#next-game", "#judgements", "#selection"):
        assert is_in_viewport(page, selector)
    page.click("#next-game")
    submit_new_game(page)
    expect(page.locator("#daisies .name")).to_have_text(f"Computer (Elo {590 if is_win else 210})")


def test_rule_diagrams_match_engine(board, open_page):
    page = open_page(board().address)
    diagrams = page.locator("#rules [data-harvest]").all()
    assert len(diagrams) == 2
    for diagram in diagrams:
        row, col, earned = map(int, diagram.get_attribute("data-harvest").split())
        rows = [list(letters) for letters in diagram.get_attribute("data-field").split("/")]
        rows[row][col] = "S"
        assert Game(rows=field(*map("".join, rows))).preview((row, col)).earned == earned
    flower_counts, payouts = (
        row.locator("td").all_text_contents() for row in page.locator("#rules tr").all()
    )
    fibonacci = [1, 1]
    while len(fibonacci) < 25:
        fibonacci.append(sum(fibonacci[-2:]))
    assert len(payouts) == 6
    assert payouts == [f"{sum(fibonacci[: int(count)]):,}" for count in flower_counts]


def test_tutorial_is_played_on_phone_and_progress_survives_restart(board, open_page):
    page = open_page(board().address, PHONE)
    page.tap("#rules-tutorial")
    expect(page.locator("#lesson-title")).to_have_text(LESSONS[0].title)
    for _ in range(2):
        get_tile(page, 0, 3).tap()
    expect(page.locator("#lesson-feedback")).to_have_text(LESSONS[0].steps[0].failure_text)
    for index, lesson in enumerate(LESSONS):
        moves = []
        for step in lesson.steps:
            expect(page.locator("#lesson-text")).to_have_text(step.prompt)
            assert is_in_viewport(page, "#field")
            assert is_in_viewport(page, "#lesson-solution")
            moves.append(play_lesson(index, moves)["solutions"][0])
            # The suggestion moves the cursor, so one tap plants.
            page.tap("#lesson-solution")
            get_tile(page, *moves[-1]).tap()
        expect(page.locator("#lesson-text")).to_have_text(lesson.conclusion)
        expect(page.locator("#lessons button").nth(index)).to_contain_text("✓")
        page.tap("#next-lesson")
    submit_new_game(page)
    expect(page.locator("#status")).to_have_text("Your move · 30 turns left")
    page = open_page(board().address + "#mode=tutorial")
    expect(page.locator("#lessons button:has-text('✓')")).to_have_count(len(LESSONS))


def test_puzzles_record_first_attempt_and_return_to_game(board, open_page):
    page = open_first_visit(open_page, board(1))
    plant_flower(page, (0, 0), 2)
    game = get_displayed_game(page)
    page.click("#modes [value=puzzles]")
    expect(page.locator("#puzzle-text")).to_contain_text("Find the best move")
    tiles = page.locator("#tiles .tile")
    letters = "".join(tiles.evaluate_all("tiles => tiles.map(tile => tile.href.baseVal.at(-1))"))
    suite = {"".join(Game.from_notation(entry.notation).rows): entry for entry in load_suite()}
    get_tile(page, *suite[letters].best).click()
    expect(page.locator("#puzzle-text")).to_contain_text("is right")
    expect(page.locator("#puzzle-rating")).to_contain_text("1 of 1")
    page.keyboard.press("c")
    expect(page.locator("#puzzle-text")).to_contain_text("Find the best move")
    page.keyboard.press("h")
    expect(page.locator("#puzzle-rating")).to_contain_text("1 of 2")
    page.keyboard.press("Enter")
    expect(page.locator("#puzzle-text")).to_contain_text("is right")
    assert "1 of 2" in page.text_content("#puzzle-rating")
    page.click("#modes [value=play]")
    assert get_displayed_game(page) == game


def test_two_people_play_whole_game(board, open_page):
    replay = referee("greedy", "builder", 6)
    page = open_first_visit(open_page, board())
    page.click("#new-game")
    page.fill("#seed", "6")
    submit_new_game(page, "person", "128")
    box = get_tile(page, 0, 0).bounding_box()
    for row, col in replay.game().history:
        x, y = box["x"] + box["width"] * (col + 0.5), box["y"] + box["height"] * (row + 0.5)
        page.mouse.click(x, y)
    wait_for_ply(page, 256)
    assert download_replay(page).game() == replay.game()


def test_new_game_has_size_and_handicap(board, open_page):
    page = open_first_visit(open_page, board())
    page.click("#new-game")
    page.select_option("#width", "16")
    page.select_option("#height", "8")
    submit_new_game(page, "fair")
    game = get_displayed_game(page)
    assert (game.width, game.height, game.gold[0]) == (16, 8, 100)
    assert 100 < game.gold[1] < 130
    assert page.locator("#tiles").bounding_box()["width"] > 0.65 * LAPTOP["viewport"]["width"]
    page.click("#new-game")
    page.check("[value=custom]")
    page.fill("#daisies-gold", "35")
    submit_new_game(page)
    expect(page.locator(".gold")).to_have_text(["200", "35"])


def test_cursor_stars_hint_confirmation_undo_and_resignation(board, open_page):
    start = Game(rows=[*STAR[:7], "DDDRSSSS"], gold=(7, 100), turns_left=1)
    page = open_first_visit(open_page, board(start.notation))
    for move, expected_text in [
        ((7, 3), "costs 5. Harvests 4 for 7"),
        ((7, 0), "daisy, costs 10, not affordable"),
    ]:
        get_tile(page, *move).hover()
        assert page.text_content("#tile-description").endswith(expected_text)
    get_tile(page, 7, 0).click()
    expect(page.locator("#alert")).to_contain_text("costs 10")
    page.click("#stars")
    labels = page.locator("#star-marks .label")
    assert (labels.first.text_content(), page.text_content(".label.daisies")) == ("+196K", "+7")
    page.keyboard.press("h")
    expect(page.locator("#hint-text")).to_contain_text(re.compile(r"\(3, 3\).*196,417"))
    page.keyboard.press("Enter")
    wait_for_ply(page, 2)
    page.click("#undo")
    wait_for_ply(page, 0)
    assert get_displayed_game(page) == start
    page.click("#resign")
    expect(page.locator("#status")).to_contain_text("You resigned")


def test_own_flower_needs_confirmation(board, open_page):
    page = open_first_visit(open_page, board(EMPTY_FIELD, "--opponent", "miser"))
    plant_flower(page, (7, 7), 2)
    get_tile(page, 7, 7).click()
    expect(page.locator("#alert")).to_contain_text("your own flower")
    assert page.text_content("#tulips .gold") == "100"
    plant_flower(page, (7, 7), 4)
    assert page.text_content("#tulips .gold") == "90"


def test_theme_and_stars_survive_restart(board, open_page):
    def get_background(page):
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    page = open_first_visit(open_page, board(), LAPTOP | {"color_scheme": "light"})
    light_background = get_background(page)
    page.click("#stars")
    page.click("#theme")
    dark_background = get_background(page)
    page = open_page(board().address, LAPTOP | {"color_scheme": "light"})
    assert get_background(page) == dark_background != light_background
    assert page.get_attribute("#stars", "aria-pressed") == "true"


def test_keyboard_plays_on_cyrillic_layout(board, open_page):
    page = open_first_visit(open_page, board())
    devtools = page.context.new_cdp_session(page)

    def press_key(key, code):
        for event_type in ("keyDown", "keyUp"):
            devtools.send("Input.dispatchKeyEvent", {"type": event_type, "key": key, "code": code})

    press_key("\N{CYRILLIC SMALL LETTER TE}", "KeyN")
    page.check("#new-form [value=elo]")
    page.fill("#elo", "700")
    submit_new_game(page, "daisies")
    wait_for_ply(page, 1)
    press_key("\N{CYRILLIC SMALL LETTER A}", "KeyF")
    for key in [*["ArrowUp", "ArrowLeft"] * 16, "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    wait_for_ply(page, 3)
    replay = download_replay(page)
    assert (replay.players, replay.turns[1].move) == (("bot:elo=700", "you"), (1, 0))
    # On a Dvorak layout the letter counts, and not the key's position.
    press_key("u", "KeyF")
    wait_for_ply(page, 1)


def test_solved_retry_plays_on(board, open_page, tmp_path):
    create_missed_star_replay(("you", "miser"), turns_left=5).save(tmp_path / "game.json")
    page = open_page(board("game.json").address)
    expect(page.locator("#review-progress")).to_be_hidden()
    page.click(".judgement[value='1']")
    page.click("#engine-toggle")
    expect(page.locator(".candidate .lead").first).to_have_text(re.compile(r"\+\d+K"))
    assert page.is_visible("#selection")
    page.keyboard.press("r")
    expect(page.locator(".candidate:visible")).to_have_count(0)
    for move, expected_text in [((7, 4), "played in the game"), ((7, 7), "Not (7, 7)")]:
        get_tile(page, *move).click()
        expect(page.locator("#selection-text")).to_contain_text(expected_text)
    plant_flower(page, (3, 3), 2)
    assert page.text_content("#selection-text").startswith("Yes, (3, 3)")
    plant_flower(page, (3, 4), 4)
    assert download_replay(page).game().history[::2] == ((3, 3), (3, 4))


def test_phone_needs_two_taps_and_fits_width(board, open_page):
    page = open_first_visit(open_page, board(create_missed_star_replay().start), PHONE)
    get_tile(page, 3, 3).tap()
    assert page.text_content("#tile-description").endswith("Harvests 25 for 196,417")
    wait_for_ply(page, 0)
    for _ in range(2):
        get_tile(page, 7, 4).tap()
    wait_for_ply(page, 2)
    expect(page.locator("#review-progress")).to_be_hidden()
    page.locator("#gold-chart").scroll_into_view_if_needed()
    assert not is_in_viewport(page, "#field")
    page.locator(".judgement").first.tap()
    assert is_in_viewport(page, "#field")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    page.tap("#modes [value=games]")
    expect(page.locator("#game-rows tr")).to_have_count(1)
    assert is_in_viewport(page, "#game-rows td:last-child")


def test_own_bot_shows_output_and_restarts_after_undo(board, open_page, tmp_path):
    (tmp_path / "mine.py").write_text(
        bots.create_script(
            "for count, turn in enumerate(read_turns(), 1):\n"
            f"    print('turn', count, {HOSTILE_TEXT[:37]!r}, file=sys.stderr, flush=True)\n"
            "    write_output(find_cheapest(turn) + ' <b>hello\\n')"
        )
    )
    page = open_first_visit(open_page, board(EMPTY_FIELD, "--opponent", "mine.py"))
    plant_flower(page, (7, 7), 2)
    plant_flower(page, (7, 6), 4)
    assert page.text_content("#stderr").strip() == f"turn 2 {HOSTILE_TEXT[:37]}"
    assert (page.text_content("#comment"), page.locator("img").count()) == ("<b>hello", 0)
    page.click("#undo")
    wait_for_ply(page, 2)
    plant_flower(page, (0, 1), 4)
    assert page.text_content("#stderr").startswith("turn 1")
    assert page.text_content("#turn-text").startswith("Opponent plants (0, 2)")


def test_game_survives_reload_and_restart_and_tabs_are_separate(board, open_page, tmp_path):
    process = board(3)
    page = open_first_visit(open_page, process)
    plant_flower(page, (0, 0), 2)
    page.reload()
    wait_for_ply(page, 2)
    # A new tab starts another game, and a tab with the same URL continues in a copy.
    wait_for_ply(open_page(process.address), 0)
    second_tab = open_tab(page, page.url)
    plant_flower(second_tab, (7, 7), 4)
    second_tab.close()
    paths = (tmp_path / "tulips/games").glob("*.json")
    assert sorted(len(Replay.load(path).turns) for path in paths) == [0, 2, 4]
    process.kill()
    process.wait()
    expect(page.locator("#alert")).to_contain_text("The connection is lost")
    # Opening the restarted board's address gives its key to the old tab, which reconnects.
    restarted = board("--port", urlsplit(process.address).port, 4)
    wait_for_ply(open_tab(page, restarted.address), 0)
    expect(page.locator("#alert")).to_be_hidden()
    url = page.url
    plant_flower(page, (0, 1), 4)
    assert page.url == url


def test_copied_link_contains_game_and_no_key(board, open_page, tmp_path):
    process = board(3)
    page = open_first_visit(open_page, process)
    plant_flower(page, (0, 0), 2)
    page.click("#resign")
    expect(page.locator("#status")).to_contain_text("You resigned")
    replay = download_replay(page)
    page.click("#back")
    link = copy_text(page, "#copy-link")
    assert process.address.partition("key=")[2] not in link + page.url
    assert get_displayed_game(open_tab(page, link)) == replay.game(1)
    stranger = open_page(link, ready_selector="#alert:has-text('no key')")
    assert not stranger.is_visible("#field")
    other_page = open_page(board(XDG_DATA_HOME=str(tmp_path / "other")).address)
    paste_text(other_page, f"{link}\n")
    wait_for_ply(other_page, 1, 2)
    for page in (other_page, open_page(board(link).address)):
        copy = download_replay(page)
        assert (copy.game(), copy.outcome) == (replay.game(), replay.outcome)
        assert (copy.seed, copy.players) == (replay.seed, replay.players)


def test_analysis_variations_and_fork(board, open_page, tmp_path):
    replay = referee("greedy", "miser", Game(2, turns_left=6))
    replay.save(tmp_path / "game.json")
    page = open_page(board("game.json").address + "#ply=4")
    wait_for_ply(page, 4, 12)
    page.click("#engine-toggle")
    expect(page.locator("#candidate-marks .top")).to_be_attached()
    expect(page.locator("#node-count")).not_to_have_text(page.text_content("#node-count"))
    page.click("#engine-toggle")
    best_move = page.locator(".candidate button").first
    coordinates = best_move.text_content().split()[0].split(",")
    assert tuple(map(int, coordinates)) in replay.game(4).legal_moves()
    best_move.hover()
    assert page.locator("#candidate-marks .label").first.text_content().startswith("1")
    expected_game = replay.game(4)
    for ply, move in enumerate([(13, 0), (13, 1)], start=5):
        plant_flower(page, move, ply)
        expected_game.play(move)
    tab = open_tab(page, copy_text(page, "#copy-link"))
    assert get_displayed_game(tab) == expected_game
    tab.close()
    page.locator(".pair .move").last.click()
    wait_for_ply(page, 12)
    page.reload()
    page.locator(".variation .move").last.click()
    page.click("#fork")
    submit_new_game(page, "daisies")
    wait_for_ply(page, 7)
    assert download_replay(page).game(6) == expected_game
    page.go_back()
    wait_for_ply(page, 6)
    assert Replay.load(tmp_path / "game.json") == replay


def test_better_line_opens_as_variation(board, open_page, tmp_path):
    create_missed_star_replay().save(tmp_path / "game.json")
    page = open_page(board("game.json").address)
    page.click(".judgement[value='1']")
    page.click("#explore")
    expect(page.locator(".variation [aria-current]")).to_contain_text("3, 3")
    assert page.text_content("#tulips .gold") == "196,417"


def test_editor_validates_and_undoes(board, open_page):
    page = open_first_visit(open_page, board(EMPTY_FIELD))
    page.click("#modes [value=edit]")
    for row in (0, 1):
        get_tile(page, row, 0).hover()
        page.mouse.down()
        for col in (1, 2, 3):
            get_tile(page, row, col).hover()
        page.mouse.up()
    expect(page.locator("#edit-error")).not_to_be_empty()
    page.click("#edit-clear")
    for expected_count in (8, 4):
        page.keyboard.press("ControlOrMeta+z")
        expect(page.locator("#tiles [href='#tile-T']")).to_have_count(expected_count)
    page.click("#brushes [value=R]")
    get_tile(page, 0, 3).click()
    page.fill("#edit-width", "9")
    page.fill("#edit-tulips", "55")
    page.select_option("#edit-side", "daisies")
    page.click("#edit-done")
    expect(page.locator("#candidate-marks .top")).to_be_attached()
    page.reload()
    assert get_displayed_game(page).notation == "TTTR5/9/9/9/9/9/9/9 daisies 55 100 9"


def test_paste_and_drop(board, open_page, released):
    page, game = open_first_visit(open_page, board()), referee("greedy", "greedy", 5).game(9)
    paste_text(page, f"```text\r\n{Game(8).notation}\r\n```\r\n")
    expect(page.locator("#engine")).to_be_visible()
    assert get_displayed_game(page) == Game(8)
    paste_text(page, game.to_input(opening=False))
    expect(page.locator("#open-error")).to_contain_text("side")
    page.select_option("#pasted-side", "daisies")
    page.click("#open-pasted")
    assert get_displayed_game(page) == game
    path = next(released.glob("**/games/000000.json"))
    data_transfer = page.evaluate_handle(
        "text => { const t = new DataTransfer(); t.items.add(new File([text], 'g')); return t }",
        path.read_text(),
    )
    page.dispatch_event("#field", "drop", {"dataTransfer": data_transfer})
    wait_for_ply(page, len(Replay.load(path).turns))
    page.reload()
    assert download_replay(page) == Replay.load(path)


def test_directory_shows_standings_and_opens_reviews(board, open_page, tmp_path):
    players = [(HOSTILE_TEXT, "greedy"), "miser", "random"]
    Match(players, 2, seed=1, folder=tmp_path / "demo").run()
    page, rows = open_page(board("demo").address), list_games(tmp_path / "demo")
    expect(page.locator("#standing-rows th")).to_have_text([HOSTILE_TEXT, "miser", "random"])
    expect(page.locator("#game-rows a")).to_have_count(6)
    page.select_option("[name=loser]", "random")
    page.select_option("[name=seat]", "daisies")
    losses = select_games(rows, loser="random", seat="daisies")
    expect(page.locator("#game-rows a")).to_have_text([str(row["game"]) for row in losses])
    page.locator("#game-rows td").nth(3).click()
    expect(page.locator(".judgement").first).to_be_visible()
    assert download_replay(page) == Replay.load(losses[0]["file"])
    page.go_back()
    expect(page.locator("#game-rows a:visible")).to_have_count(len(losses))
    assert page.locator("img").count() == 0
