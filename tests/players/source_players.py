"""Fixtures and helpers for the tests of source players."""

import pytest

from bots import LONG_TIMEOUTS
from tulips import Game
from tulips.arena import Rules, referee

RULES = Rules(**LONG_TIMEOUTS)

# Like CodinGame's stub, it never flushes. WORD is its comment.
C_LOOP = """
int main(void) {
    int width, height, turn = 0;
    char row[32];
    scanf("%d%d%*d%*d%*d%*d%*s%*s", &width, &height);
    while (scanf("%*d%*d%*d") != EOF) {
        for (int index = 0; index < height; index++) scanf("%s", row);
        printf("0 %d %s\\n", turn++, WORD);
    }
}"""


def create_c_source(setup):
    return f'#pragma GCC optimize("O1")\n#include <stdio.h>\n{setup}{C_LOOP}'


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, tmp_path_factory, monkeypatch):
    """Run in `tmp_path` with an empty build cache. Go's own cache is slow to fill, so it stays."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GOCACHE", str(tmp_path_factory.getbasetemp() / "go"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache := tmp_path_factory.mktemp("cache")))
    return cache / "tulips" / "builds"


def get_comment(player, rules=RULES):
    """Return the comment that `player` gives in both turns of a short game."""
    replay = referee(player, "miser", Game(1, turns_left=2), rules)
    assert replay.outcome.reason == "last turn", replay.turns[-1]
    (comment,) = {turn.comment for turn in replay.turns_of("tulips")}
    return comment
