import pytest

from tulips import Game
from tulips._suite_format import SUITE_FOOTER, SuiteEntry, encode_suite, read_positions, read_suite

START = Game(1).notation
ENTRIES = [
    SuiteEntry(START, (3, 4), "star", 0, (2, 5), "games/000001.json ply 7"),
    SuiteEntry(Game(2, costs=(1, 2, 3, 4)).notation, (0, 0)),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "positions.suite"


def test_suite_round_trip(path):
    path.write_bytes(encode_suite(ENTRIES))
    assert read_suite(path) == ENTRIES
    assert SUITE_FOOTER.verify(path.read_bytes())
    assert [game.notation for game in read_positions(path)] == [entry[0] for entry in ENTRIES]


def test_version_1_is_readable(path):
    path.write_text(
        f"# a comment\ntulips-suite 1\n\n{START};played 2 5 ; best\t3  4;theme star;"
        "difficulty 0; source games/000001.json ply 7;\n"
    )
    assert read_suite(path) == ENTRIES[:1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_encodings_and_line_ends(path, encoding):
    path.write_text(encode_suite(ENTRIES).decode(), encoding, newline="\r\n")
    assert read_suite(path) == ENTRIES


def test_concatenated_suites(path):
    path.write_bytes(encode_suite(ENTRIES[:1]) + encode_suite(ENTRIES[1:]))
    assert read_suite(path) == ENTRIES


def test_source_cannot_add_fields_or_lines(path):
    path.write_bytes(encode_suite([SuiteEntry(START, (0, 0), source="a; best 1 1\nb")]))
    assert read_suite(path) == [SuiteEntry(START, (0, 0), source="a, best 1 1\\nb")]


def test_notation_list_has_positions_but_is_not_a_suite(path):
    path.write_text(f"{START}\n\n{START}\n")
    assert [game.notation for game in read_positions(path)] == [START, START]
    with pytest.raises(ValueError, match="suite:1: not a suite"):
        read_suite(path)


def test_empty_file_has_no_positions(path):
    path.write_text("# nothing\n")
    with pytest.raises(ValueError, match="no positions"):
        read_positions(path)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tulips-suite 2", "version '2' is not supported"),
        ("hello", "notation"),
        (START, "best move is missing"),
        (f"{START}; best 3", "best must be ROW COL"),
        (f"{START}; best 30 3", "off the field"),
        (f"{START}; best 3 3; best 3 4", "best is repeated"),
        (f"{START}; best 3 3; them star", "unknown field 'them'"),
        (f"{START}; best 3 3; difficulty hard", "difficulty must be"),
        (f"{Game(1, turns_left=0).notation}; best 3 3", "already over"),
    ],
    ids=range(9),
)
def test_error_names_the_line_and_cause(path, line, message):
    path.write_text(f"tulips-suite 1\n{line}\n")
    with pytest.raises(ValueError, match=f"suite:2: .*{message}"):
        read_suite(path)
