"""The import of CodinGame's replay files."""

import gzip
import json

import pytest

from conftest import DATA
from tulips import Game
from tulips.replay import Replay, forfeit_of


def load_sample(name):
    return json.loads(gzip.decompress((DATA / "codingame" / f"{name}.json.gz").read_bytes()))


def parse_fields(fields):
    return Replay.parse(json.dumps(fields).encode(), "game.json")


def create_site_replay(seed, answers, scores):
    frames = [{"agentId": index % 2, "stdout": answer} for index, answer in enumerate(answers)]
    start = {"agentId": -1}
    return {"refereeInput": f"seed={seed}\n", "frames": [start, *frames], "scores": scores}


def test_site_download_keeps_names_comments_and_scores():
    replay = parse_fields(load_sample("site-whole"))
    assert (replay.seed, replay.players, len(replay.turns)) == (2, ("first", "Boss 1"), 256)
    assert replay.turns[1] == ((10, 6), 0, "win 20%", "")
    assert (replay.outcome.winner, replay.game().gold) == ("daisies", (0, 6492))


def test_runner_file_keeps_forfeit_and_stderr():
    timed_out, out_of_gold = (
        parse_fields(load_sample("local-timeout")),
        parse_fields(load_sample("local-out-of-gold")),
    )
    assert (timed_out.players, timed_out.outcome.scores) == (("Player 0", "Player 1"), (-1, 100))
    assert forfeit_of(timed_out) == ("tulips", "timeout", "", "turn 1\nturn 2\nturn 3\n")
    assert (out_of_gold.outcome.reason, out_of_gold.outcome.scores) == ("out of gold", (27, -1))
    assert out_of_gold.turns[-1].stderr.endswith(" THE END \n5 5\n")


@pytest.mark.parametrize("name", ["local-timeout", "local-out-of-gold", "site-whole"])
def test_imported_replay_round_trips(name, tmp_path):
    replay = parse_fields(load_sample(name))
    replay.save(tmp_path / "ours.json")
    assert Replay.load(tmp_path / "ours.json") == replay


def test_recorded_games_import_with_their_input(official):
    with gzip.open(official / "games.jsonl.gz", "rt") as file:
        games = list(map(json.loads, file))
    for game in games:
        first, second = game["stdout"]
        answers = [answer for pair in zip(first, [*second, None], strict=False) for answer in pair]
        answers = [f"{answer}\n" for answer in answers if answer is not None]
        replay = parse_fields(create_site_replay(game["seed"], answers, game["scores"]))
        assert [replay.input_of(side) for side in ("tulips", "daisies")] == game["stdin"]
    assert games


def test_verdicts_match_official_referee(official):
    for line in (official / "answers.jsonl").read_text().splitlines():
        output, verdict = json.loads(line).values()
        if verdict == "accepted":
            replay = parse_fields(create_site_replay(1, [output, ""], [100, -1]))
            assert replay.turns[0].move in ((3, 4), (0, 0))
            continue
        fields = create_site_replay(1, [output], [] if verdict == "referee crash" else [-1, 100])
        fields["frames"][-1]["summary"] = f"¤RED¤$0 {verdict}!§RED§"
        assert parse_fields(fields).outcome.reason == verdict.replace(
            "referee crash", "invalid action"
        )


def test_wrappers_and_variants_give_same_game():
    site, local = load_sample("site-whole"), load_sample("local-timeout")
    complete, timed_out = parse_fields(site), parse_fields(local)
    assert (
        parse_fields({"success": site})
        == parse_fields({"success": {"gameResult": site}})
        == complete
    )
    assert (
        parse_fields(site | {"agents": site["agents"][::-1], "refereeInput": "a=1\r\nseed=2"})
        == complete
    )
    del site["agents"], local["uinput"]
    assert parse_fields(site) == complete._replace(players=("tulips", "daisies"))
    assert parse_fields(local | {"gameParameters": {"seed": "5"}}) == timed_out


def modify_sample(name, modify):
    fields = load_sample(name)
    modify(fields)
    return fields


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (
            load_sample("site-whole") | {"scores": [1, 6492]},
            "score 0 to 6492, but its scores are 1 to 6492",
        ),
        (load_sample("site-whole") | {"refereeInput": "seed=3"}, "is inconsistent"),
        (load_sample("site-whole") | {"refereeInput": None}, "is inconsistent: it has no seed"),
        (load_sample("site-whole") | {"refereeInput": "seed=" + "9" * 25}, "is inconsistent.*seed"),
        (load_sample("site-whole") | {"scores": [1, 2, 3]}, "of another game"),
        (modify_sample("site-whole", lambda file: file["frames"].pop()), "stops after 255 plies"),
        (
            modify_sample("site-whole", lambda file: file["frames"].pop(9)),
            "ply 9 is answered by the wrong",
        ),
        (
            modify_sample("site-whole", lambda file: file["frames"][7].update(stdout="")),
            r"7 \(timeout\), but",
        ),
        (modify_sample("site-whole", lambda file: file["frames"][7].update(stdout=7)), "damaged"),
        (load_sample("site-whole") | {"frames": None}, "damaged"),
        (load_sample("local-timeout") | {"scores": {}}, "it has no scores"),
        (load_sample("local-timeout") | {"outputs": {}}, "stops after 0 plies"),
        (create_site_replay(1, ["MOVE 1 2\n", "WAIT\n"] * 9, [4, 7]), "of another game"),
        (
            load_sample("local-timeout")
            | {"views": ['{"i":"cross.png"}'], "scores": {"0": 0, "1": 9}},
            "of another game",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_file_reports_cause(fields, message):
    with pytest.raises(ValueError, match=f"^game.json: .*{message}"):
        parse_fields(fields)


@pytest.fixture
def replay_path(tmp_path):
    path = tmp_path / "game.json"
    path.write_text(json.dumps(load_sample("local-out-of-gold")), "utf-8-sig")
    return path


def test_commands_open_imported_replay(tulips, replay_path):
    replay = Replay.load(replay_path)
    assert Game.from_input(tulips("input", replay_path, "daisies").stdout) == replay.game(41)
    analysed = json.loads(tulips("analyse", replay_path, "--ply", 9, "--nodes", 9, "--json").stdout)
    assert analysed["notation"] == replay.game(9).notation
    tulips("view", replay_path, "--no-open")
    assert "THE END" in replay_path.with_suffix(".html").read_text("utf-8")


@pytest.mark.parametrize(
    "command",
    [
        ("referee", "-p1", "greedy", "-p2", "miser", "-l"),
        ("play", "--opponent", "greedy", "--save"),
        ("view", "game.json", "--no-open", "-o"),
        ("export",),
    ],
    ids=lambda command: command[0],
)
def test_commands_do_not_overwrite_imported_replay(tulips, replay_path, command):
    before = replay_path.read_bytes()
    assert "refusing to overwrite" in tulips(*command, replay_path, stdin="0 0\n", status=1).stderr
    assert replay_path.read_bytes() == before


def test_seed_search_is_linear():
    # A quadratic search of this many line ends would take hours.
    with pytest.raises(ValueError, match="no seed"):
        parse_fields({"frames": [], "refereeInput": "\n " * 2_000_000})


def test_truncated_emoji_in_comment_is_kept():
    fields = create_site_replay(1, ["0 0 hi \ud83d\n", ""], [100, -1])
    with_emoji = parse_fields(fields)
    assert with_emoji.turns[0].comment == "hi ?"
    assert Replay.parse(with_emoji.to_bytes()) == with_emoji
