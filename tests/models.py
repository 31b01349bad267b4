"""Naive reference implementations of both games, and fixtures that several tests share."""


class JavaRandom:
    def __init__(self, seed):
        self.state = (seed ^ 0x5DEECE66D) % 2**48

    def next_int(self, bound):
        while True:
            self.state = (self.state * 0x5DEECE66D + 11) % 2**48
            bits = self.state >> 17
            if bits - bits % bound + bound - 1 < 2**31:
                return bits % bound


def generate_rows(seed):
    random = JavaRandom(seed)
    width, height, rock_percent = (
        8 + random.next_int(9),
        8 + random.next_int(9),
        5 + random.next_int(6),
    )
    return tuple(
        "".join("R" if random.next_int(100) + 1 < rock_percent else "S" for _ in range(width))
        for _ in range(height)
    )


class NaiveGame:
    def __init__(self, game):
        self.tiles = {(r, c): t for r, row in enumerate(game.rows) for c, t in enumerate(row)}
        self.gold = list(game.gold)
        self.costs = dict(zip("SGRTD", (*game.costs, game.costs[3]), strict=True))
        self.mover = int(game.side == "daisies")
        self.plies = 2 * game.turns_left - self.mover

    def legal_moves(self):
        gold = self.gold[self.mover]
        return [
            move for move, tile in self.tiles.items() if self.plies and self.costs[tile] <= gold
        ]

    def play(self, move):
        cost, flower = self.costs[self.tiles[move]], "TD"[self.mover]
        self.tiles[move] = flower
        harvest = set()
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
            run = set()
            for sign in (1, -1):
                row, col = move
                while self.tiles.get((row, col)) == flower:
                    run.add((row, col))
                    row, col = row + sign * down, col + sign * right
            if len(run) >= 4:
                harvest |= run
        fibonacci = [1, 1]
        while len(fibonacci) < len(harvest):
            fibonacci.append(fibonacci[-1] + fibonacci[-2])
        earned = sum(fibonacci[: len(harvest)])
        self.tiles |= dict.fromkeys(harvest, "G")
        self.gold[self.mover] += earned - cost
        self.mover, self.plies = 1 - self.mover, self.plies - 1
        return cost, sorted(harvest), earned

    def get_winner(self):
        if self.plies:
            return ("daisies", "tulips")[self.mover]
        tulips, daisies = self.gold
        return None if tulips == daisies else "tulips" if tulips > daisies else "daisies"


def simulate_mowing(rows):
    """Yield the mower's tile and the rows after each step."""
    symbols, size = "._\\-/|*", len(rows)
    stages = [[symbols.index(symbol) for symbol in row] for row in rows]
    path = [(r, c) for c in range(size) for r in range(size)[:: -1 if c % 2 else 1]]
    for step, (row, col) in enumerate(path):
        for mown_at, (r, c) in enumerate(path[:step]):
            if (step - mown_at) % size == 0 and 0 < stages[r][c] < 6:
                stages[r][c] += 1
        stages[row][col] = max(0, stages[row][col] - 2)
        yield (row, col), tuple("".join(symbols[stage] for stage in row) for row in stages)


def field(*rows, size=8, fill="S"):
    """Return `rows` padded to a square with `fill`, which also replaces each dot."""
    padded = [*rows, *[""] * (size - len(rows))]
    return [row.ljust(size, ".").replace(".", fill) for row in padded]


STAR = field("T..T..T", ".T.T.T.", "..TTT..", "TTT.TTT", "..TTT..", ".T.T.T.", "T..T..T")

# A replay as release 0.1.0 stored it.
VERSION_1 = {
    "format": "tulips-replay",
    "version": 1,
    "seed": None,
    "start": "TTT5/8/8/8/8/8/8/8 tulips 100 100 2",
    "players": ["a", "b"],
    "turns": [
        {"move": [0, 3], "ms": 1.5, "comment": "hi", "stderr": "log\n"},
        {"move": None, "ms": 1000.2, "comment": "no answer within 1000 ms"},
    ],
    "outcome": {"winner": "tulips", "reason": "timeout", "scores": [107, -1]},
}
