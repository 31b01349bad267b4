"""A starter bot for Tulips and Daisies. Paste it into CodinGame, or try:

    tulips match bot.py random

It searches one move ahead. To improve it, delay a harvest while its star can still grow, and
block the opponent's stars. Log to standard error; standard output is for moves.
"""

DIRECTIONS = [(0, 1), (1, 0), (1, 1), (1, -1)]

# PAYOUT[n] is the gold for n flowers: the sum of the first n Fibonacci numbers.
PAYOUT = [0, 1]
while len(PAYOUT) <= 25:
    PAYOUT.append(PAYOUT[-1] + PAYOUT[-2] + 1)


def count_neighbours(field: list[str], row: int, col: int, flower: str) -> list[int]:
    """Count, in each direction, the own flowers that a new one at (row, col) would join."""
    counts = []
    for row_step, col_step in DIRECTIONS:
        count = 0
        for sign in (1, -1):
            r, c = row + sign * row_step, col + sign * col_step
            while 0 <= r < len(field) and 0 <= c < len(field[r]) and field[r][c] == flower:
                count += 1
                r, c = r + sign * row_step, c + sign * col_step
        counts.append(count)
    return counts


def choose_move(field: list[str], flower: str, gold: int, costs: dict[str, int]) -> tuple[int, int]:
    best_move, best_score = (0, 0), float("-inf")
    for row, tiles in enumerate(field):
        for col, tile in enumerate(tiles):
            if costs[tile] > gold:
                continue  # An unaffordable move forfeits the game.
            counts = count_neighbours(field, row, col, flower)
            harvested = sum(count for count in counts if count >= 3)
            earned = PAYOUT[harvested + 1] if harvested else 0
            score = earned - costs[tile] + 0.5 * sum(counts)
            if score > best_score:
                best_move, best_score = (row, col), score
    return best_move


def main() -> None:
    _width, height = map(int, input().split())
    soil, grass, rocks, flower_cost = map(int, input().split())
    costs = {"S": soil, "G": grass, "R": rocks, "T": flower_cost, "D": flower_cost}
    flower = "T" if input().split()[0] == "tulips" else "D"
    while True:
        try:
            _turns_left = int(input())
        except EOFError:
            return
        gold, _opponent_gold = map(int, input().split())
        field = [input().strip() for _ in range(height)]
        print(*choose_move(field, flower, gold, costs), flush=True)


if __name__ == "__main__":
    main()
