"""A plain PUCT search in Python on the engine's network, played against `greedy`."""

import argparse
import math
from dataclasses import dataclass, field

from tulips import Bot, Game
from tulips.arena import referee

NETWORK = Bot()
CPUCT = 1.5
MAX_CHILDREN = 12


@dataclass
class Node:
    prior: float
    visits: int = 0
    value_sum: float = 0.0  # For the side that moved into this node.
    children: dict[tuple[int, int], Node] = field(default_factory=dict)


def select_move(node: Node) -> tuple[int, int]:
    def compute_score(move: tuple[int, int]) -> float:
        child = node.children[move]
        # First-play urgency: an unvisited move gets its parent's value.
        value = child.value_sum / child.visits if child.visits else -node.value_sum / node.visits
        return value + CPUCT * child.prior * math.sqrt(node.visits) / (1 + child.visits)

    return max(node.children, key=compute_score)


def simulate(node: Node, game: Game) -> float:
    """Add one visit to `node`, and return its value for the side to move in `game`."""
    if node.children:
        move = select_move(node)
        game.play(move)
        value = -simulate(node.children[move], game)
        game.undo()
    else:
        value, policy = NETWORK.evaluate(game)  # A finished game has a policy of zeros.
        for action in policy.argsort()[-MAX_CHILDREN:].tolist():
            if policy[action] > 0:
                node.children[divmod(action, 16)] = Node(float(policy[action]))
    node.visits += 1
    node.value_sum -= value
    return value


def choose_move(game: Game, simulations: int = 50) -> tuple[int, int]:
    root = Node(prior=1.0)
    for _ in range(simulations):
        simulate(root, game)
    return max(root.children, key=lambda move: root.children[move].visits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fields", type=int, default=10, help="each is played from both sides")
    fields, wins = parser.parse_args().fields, 0
    for seed in range(fields):
        wins += referee(choose_move, "greedy", Game(seed)).outcome.winner == "tulips"
        wins += referee("greedy", choose_move, Game(seed)).outcome.winner == "daisies"
    print(f"won {wins} of {2 * fields} games against greedy")


if __name__ == "__main__":
    main()
