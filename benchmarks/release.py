"""A match between two builds of the bot, adjudicated once both agree on the winner.

Both are commands that give their win chance as a comment, as every release does. With
--no-adjudication the games are played to the end, and wrong adjudications are counted.
"""

import argparse
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from timing import print_table

from tulips import Game, Replay, Side, Termination, _engine
from tulips._types import SIDES, get_opponent
from tulips.arena import Rules, Turn
from tulips.arena.schedule import Schedule, ScheduledGame
from tulips.arena.standings import Pairing, PlayerStats
from tulips.players.session import PlayerSession
from tulips.players.spec import resolve_player

AGREEMENT_PLIES = 4
MIN_GOLD_LEAD = 10


def find_agreed_winner(game: Game, turns: list[Turn]) -> Side | None:
    """Return the side that leads in gold, if both bots gave it 100% for `AGREEMENT_PLIES`."""
    latest_first = turns[: -AGREEMENT_PLIES - 1 : -1]
    chances = [int(re.findall(r"\d+", turn.comment)[0]) for turn in latest_first]
    mover_chances = [chance if age % 2 else 100 - chance for age, chance in enumerate(chances)]
    mover = SIDES.index(game.side)
    for seat, expected_chance in ((mover, 100), (1 - mover, 0)):
        is_ahead = game.gold[seat] - game.gold[1 - seat] >= MIN_GOLD_LEAD
        if is_ahead and mover_chances == [expected_chance] * AGREEMENT_PLIES:
            return SIDES[seat]
    return None


def play_game(players: list[str], game: Game, adjudicate: bool) -> tuple[Replay, Side | None]:
    """Return the replay, and the first agreed winner."""
    start, turns, winner = game.notation, [], None
    with closing(PlayerSession([resolve_player(player) for player in players], 0)) as session:
        while game.outcome is None:
            seat, is_first_turn = SIDES.index(game.side), len(turns) < 2
            turn, termination = session.play_move(seat, game, is_first_turn, None, None)
            if termination:
                raise RuntimeError(f"{players[seat]}: {termination}: {turn.comment}")
            turns.append(turn)
            winner = winner or find_agreed_winner(game, turns)
            if winner and adjudicate and game.outcome is None:
                game.forfeit(Termination.ADJUDICATED, get_opponent(winner))
    return Replay(game.seed, start, (players[0], players[1]), tuple(turns), game.outcome), winner


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("players", nargs=2)
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--opening", type=int, default=0, help="random plies")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=_engine.cores()[1], help="concurrent games")
    parser.add_argument("--no-adjudication", dest="adjudicate", action="store_false")
    parser.add_argument("--out", metavar="DIRECTORY", help="save the replays")
    args = parser.parse_args()

    def play_scheduled_game(game: ScheduledGame) -> tuple[Replay, Side | None]:
        players = [args.players[index] for index in game.player_indices]
        return play_game(
            players, Rules(opening=args.opening).create_game(game.start), args.adjudicate
        )

    pairing, agreed_count, wrong_count = Pairing(*map(PlayerStats, args.players)), 0, 0
    with ThreadPoolExecutor(args.jobs) as pool:
        results = pool.map(play_scheduled_game, Schedule([(0, 1)], args.games, args.seed))
        for game_index, (replay, winner) in enumerate(results):
            pairing.add(game_index, replay)
            agreed_count += winner is not None
            wrong_count += winner not in (None, replay.outcome.winner)
            if args.out:
                replay.save(f"{args.out}/{game_index:06}.json", sync=False)
    row = {
        "score (95%)": "{:.1%} ({:.1%} to {:.1%})".format(*pairing.stats.score),
        "as tulips": f"{pairing.as_tulips.score:.1%}",
        "as daisies": f"{pairing.as_daisies.score:.1%}",
        "mean ms": f"{pairing.first.mean_ms:.1f} and {pairing.second.mean_ms:.1f}",
        "agreed": agreed_count,
        "wrongly": "-" if args.adjudicate else wrong_count,
    }
    print_table(list(row), [list(row.values())])


if __name__ == "__main__":
    main()
