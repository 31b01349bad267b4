"""Positions that the review's tests share."""

from tulips import Game

# Simulations that suffice for the positions of these tests.
NODES = 1000
# Tulips harvest 609 at (3, 3). One cut leaves 143.
STAR_ROWS = [
    "T..T....",
    ".T.T....",
    "..TT....",
    "TTT.....",
    "..T.....",
    ".T......",
    "T.......",
    "........",
]
EMPTY_ROWS = ["." * 8] * 8


def create_game(gold, side="tulips", turns_left=20, rows=STAR_ROWS, **options):
    rows = [row.replace(".", "S") for row in rows]
    return Game(rows=rows, gold=gold, side=side, turns_left=turns_left, **options)
