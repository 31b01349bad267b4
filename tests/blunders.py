"""Games between weak players, each with one planted blunder.

The blunders are defined by the rules alone, independently of the review.
"""

import random
from typing import NamedTuple

from tulips import Game
from tulips._engine import Player
from tulips.export.starters import starter
from tulips.players.spec import resolve_built_in
from tulips.replay import Replay

PLAYERS = ["starter", "bot:level=1", "bot:level=2", "bot:level=3", "greedy", "miser"]
STANDINGS = ["won", "even", "lost"]
# The minimum gold that a small and a large blunder put at stake.
SMALL_STAKE, LARGE_STAKE = 50, 90
OVERWRITE_COST = 10


class PlantedBlunder(NamedTuple):
    game: Game
    ply: int
    side: str
    standing: str


def create_player(name, seed):
    if name != "starter":
        return Player(resolve_built_in(name).kind, seed)
    costs = {"S": 0, "G": 1, "R": 5, "T": 10, "D": 10}
    return lambda game: starter.choose_move(
        game.rows, game.side[0].upper(), get_gold(game)[0], costs
    )


def get_gold(game):
    """Return the mover's gold, then its opponent's."""
    return game.gold if game.side == "tulips" else game.gold[::-1]


def play_moves(game, *moves):
    game = game.copy()
    for move in moves:
        game.play(move)
    return game


def find_largest_harvest(game):
    """Return the gold and the move of the mover's largest harvest."""
    harvests = ((game.preview(move).earned, move) for move in game.legal_moves())
    return max(harvests, default=(0, None))


def find_idle_move(game):
    """Return the cheapest move without a harvest, as far from the last move as possible."""
    row, col = game.history[-1]

    def get_key(move):
        planting = game.preview(move)
        return planting.earned, planting.cost, -abs(move[0] - row) - abs(move[1] - col)

    return min(game.legal_moves(), key=get_key)


def compute_cut_gain(game):
    """Return by how much one overwrite can reduce the opponent's next harvest, less its cost."""
    after_idling = play_moves(game, find_idle_move(game))
    threat, centre = find_largest_harvest(after_idling)
    if threat < SMALL_STAKE:
        return 0
    cuts = [tile for tile in after_idling.harvest(centre) if tile in game.legal_moves()]
    remainders = (find_largest_harvest(play_moves(game, cut))[0] for cut in cuts)
    return threat - min(remainders, default=threat) - OVERWRITE_COST


def ignore_star(game):
    """Idle, although one overwrite would greatly reduce the opponent's next harvest."""
    return compute_cut_gain(game), find_idle_move(game)


def miss_harvest(game):
    """Idle with a harvest available, which the richer opponent can then cut."""
    own_gold, opponent_gold = get_gold(game)
    loses_fight = opponent_gold // OVERWRITE_COST > own_gold // OVERWRITE_COST
    if find_largest_harvest(game)[0] < SMALL_STAKE or not loses_fight:
        return 0, None
    after_idling = play_moves(game, find_idle_move(game))
    return 0 if after_idling.outcome else compute_cut_gain(after_idling), find_idle_move(game)


def spoil_harvest(game):
    """Take a small harvest that removes flowers of a large one."""
    largest, options = find_largest_harvest(game)[0], [(0, None)]
    for move in game.legal_moves() if largest >= SMALL_STAKE else ():
        if (earned := game.preview(move).earned) and not (after := play_moves(game, move)).outcome:
            remainder = find_largest_harvest(play_moves(after, find_idle_move(after)))[0]
            options.append((largest - earned - remainder, move))
    return max(options, key=lambda option: option[0])


def harvest_early(game):
    """Harvest, although one more flower would add much and the opponent would lose a fight."""
    (earned, centre), (own_gold, opponent_gold) = find_largest_harvest(game), get_gold(game)
    has_time = game.turns_left > opponent_gold // OVERWRITE_COST + 3
    if earned < SMALL_STAKE // 4 or own_gold < opponent_gold or not has_time:
        return 0, None
    after_idling = play_moves(game, find_idle_move(game))
    if own_gold < opponent_gold + find_largest_harvest(after_idling)[0] + 2 * OVERWRITE_COST:
        return 0, None
    arm_moves = [move for move in game.legal_moves() if is_on_arm(centre, move)]
    grown_games = [play_moves(game, move) for move in arm_moves if not game.preview(move).earned]
    reply = after_idling.history[-1]
    later_earnings = [
        play_moves(grown, reply).preview(centre).earned
        for grown in grown_games
        if reply in grown.legal_moves()
    ]
    return max(later_earnings, default=0) - earned - OVERWRITE_COST, centre


def is_on_arm(centre, move):
    rows, cols = abs(move[0] - centre[0]), abs(move[1] - centre[1])
    return 0 < max(rows, cols) <= 3 and (0 in (rows, cols) or rows == cols)


def lose_fight(game):
    """Recapture a tile from a richer opponent, who does the same, until the gold is spent."""
    (own_gold, opponent_gold), previous = get_gold(game), game.copy()
    row, col = previous.undo()
    was_overwritten = (
        previous.rows[row][col] == game.side[0].upper() and game.rows[row][col] in "TD"
    )
    round_count = own_gold // OVERWRITE_COST
    max_reply_count = min(opponent_gold // OVERWRITE_COST, game.turns_left - 1)
    is_lost = was_overwritten and round_count < max_reply_count
    return is_lost * round_count * OVERWRITE_COST, (row, col)


# Each function returns the gold at stake in a position, and the move.
BLUNDERS = [ignore_star, miss_harvest, spoil_harvest, harvest_early, lose_fight]


def get_standing(game):
    own_gold, opponent_gold = get_gold(game)
    if abs(own_gold - opponent_gold) <= SMALL_STAKE:
        return "even"
    return "won" if own_gold > opponent_gold else "lost"


def finish_game(game, players):
    while game.outcome is None:
        game.play(players[game.side == "daisies"](game))
    return game


def plant_blunder(seed, blunder, use_largest_stake=True):
    """Yield the game of `seed` with `blunder`, once for each standing in which it is possible.

    It is planted at the largest stake, or else at a random ply with at least `SMALL_STAKE`.
    """
    rng = random.Random(seed)
    names = rng.choice(PLAYERS), rng.choice(PLAYERS)
    players = [create_player(name, 2 * seed + seat) for seat, name in enumerate(names)]
    positions = Replay.of(finish_game(Game(seed), players)).positions()[1:-1]
    options = [(*blunder(game), game) for game in positions]
    rng.shuffle(options)
    if use_largest_stake:
        options.sort(key=lambda option: -option[0])
    min_stake = LARGE_STAKE if use_largest_stake else SMALL_STAKE
    for standing in STANDINGS:
        for stake, move, game in options:
            if stake >= min_stake and get_standing(game) == standing:
                after = play_moves(game, move)
                for _ in range(2 * stake // OVERWRITE_COST - 1 if blunder is lose_fight else 0):
                    if not after.outcome:
                        after.play(move)
                ply = len(game.history) + 1
                yield PlantedBlunder(finish_game(after, players), ply, game.side, standing)
                break


def get_rank(planted, review):
    """Return the blunder's rank among its side's mistakes, from 1, or None if it is not listed."""
    mistakes = enumerate(review.of(planted.side), start=1)
    return next((rank for rank, mistake in mistakes if planted.ply in mistake.plies), None)
