"""What a move does, as the reason of a hint or of a better move."""

from collections.abc import Iterator
from itertools import product
from operator import attrgetter
from string.templatelib import Template
from typing import Literal, NamedTuple

from tulips._engine import Game
from tulips._types import Move, get_opponent
from tulips.review.lines import (
    Harvest,
    Line,
    find_harvests,
    get_flower_owner,
    get_gold_pair,
    get_overwrite_cost,
    get_star_earnings,
    is_recapture,
    play_moves,
)
from tulips.review.messages import Message, Span, compose_message

type Kind = Literal[
    "good", "star", "missed", "early", "fight", "waste", "broke", "forfeit", "position"
]


class Purpose(NamedTuple):
    """One effect of a move, which is worth `gold`.

    `kind` is the kind of mistake that omitting the move would be. `effect` is a predicate whose
    subject is the move. `context` precedes that sentence, and `caveat` follows it.
    """

    gold: int
    kind: Kind
    title: Template
    tiles: tuple[Move, ...]
    effect: Template
    context: Template = t""
    caveat: Template = t""

    def describe(self, game: Game, move: Move, *, is_better: bool = False) -> Message:
        subject = describe_action(game, move) + (t" is better: it" if is_better else t"")
        return compose_message(self.context, t"{subject} {self.effect}.", self.caveat)


def find_purpose(game: Game, move: Move, line: Line | None = None) -> Purpose:
    """Return the most valuable effect of `move`: on the field, or in its forcing `line`."""
    return max(_list_purposes(game, move, line), key=attrgetter("gold"))


def describe_action(game: Game, move: Move) -> Template:
    """Return `move` as the subject of a sentence."""
    if game.preview(move).earned:
        return t"harvesting at {move:tile}"
    return t"{'overwriting' if get_flower_owner(game, move) else 'planting on'} {move:tile}"


def describe_harvest(harvest: Harvest) -> Template:
    return t"{Span(f'{harvest.earned:,} gold', harvest.tiles)} at {harvest.move:tile}"


def describe_recapture_risk(game: Game, move: Move) -> Template:
    """Warn if `move` is a cut whose fight the opponent would win."""
    opponent, cost = get_opponent(game.side), get_overwrite_cost(game)
    if not cost or get_flower_owner(game, move) != opponent or game.preview(move).earned:
        return t""
    own_gold, opponent_gold = get_gold_pair(game, game.side)
    if opponent_gold // cost < own_gold // cost:
        return t""
    return t"{opponent:side} have enough gold to win a fight for that tile, though."


def _list_purposes(game: Game, move: Move, line: Line | None) -> Iterator[Purpose]:
    side, planting = game.side, game.preview(move)
    before, after = find_harvests(game), find_harvests(play_moves(game, move))
    if gold := planting.earned:
        tiles = game.harvest(move)
        effect = t"earns {Span(f'{gold:,} gold', tiles)}"
        own_gold = get_gold_pair(game, side)[0]
        if own_gold < get_overwrite_cost(game) <= own_gold + gold - planting.cost:
            effect += t", so {side:side} can pay for a cut again"
        yield Purpose(gold, "missed", t"harvest {gold:,}", tiles, effect)
    for threat in before:
        if threat.side != side and move in threat.tiles:
            yield _create_defence(game, move, threat, get_star_earnings(after, threat))
    planned = [harvest for index, harvest in line.harvests.items() if index] if line else []
    for star in (*after, *planned):
        if star.side == side and move in star.tiles and move != star.move and not planting.earned:
            effect = t"prepares a harvest of {describe_harvest(star)}"
            gold = star.earned - get_star_earnings(before, star)
            yield Purpose(gold, "early", t"grow a star to {star.earned:,}", star.tiles, effect)
    if is_recapture(game, move):
        own_gold, opponent_gold = get_gold_pair(game, side)
        effect = t"takes the tile back, with {own_gold:,} gold against {opponent_gold:,}"
        yield Purpose(get_overwrite_cost(game), "fight", t"retake {move:tile}", (move,), effect)
    if get_flower_owner(game, move) is None and all(star.move != move for star in before):
        yield from _list_blocks(game, move, before)
    yield Purpose(1, "position", t"play {move:tile}", (move,), _describe_quiet_move(game, move))


def _create_defence(game: Game, move: Move, threat: Harvest, remainder: int) -> Purpose:
    """`remainder` is what the star of `threat` earns after `move`."""
    planting, cost = game.preview(move), get_overwrite_cost(game)
    gold = threat.earned - remainder
    effect = t"reduces that star to {remainder:,}" if remainder else t"stops that harvest"
    if move == threat.move and not planting.earned:
        gold, effect = cost - planting.cost, t"makes {threat.side:side} pay {cost:,} for that tile"
    return Purpose(
        gold,
        "star",
        t"stop a star of {threat.earned:,}",
        threat.tiles,
        effect,
        context=t"{threat.side:side} threaten to harvest {describe_harvest(threat)}.",
        caveat=describe_recapture_risk(game, move),
    )


def _list_blocks(game: Game, move: Move, harvests: list[Harvest]) -> Iterator[Purpose]:
    """Yield the stars that the opponent would grow on `move`, which must not be a harvest."""
    opponent = get_opponent(game.side)
    passed = Game(rows=game.rows, side=opponent, costs=(0, 0, 0, 0))
    for star in find_harvests(play_moves(passed, move)):
        if star.side == opponent and move in star.tiles and move != star.move:
            effect = t"keeps {opponent:side} from preparing a harvest of {describe_harvest(star)}"
            # The opponent may have other moves that grow the star, so this counts half.
            gold = (star.earned - get_star_earnings(harvests, star)) // 2
            yield Purpose(gold, "position", t"block {move:tile}", star.tiles, effect)


def _describe_quiet_move(game: Game, move: Move) -> Template:
    """Describe a move that changes no harvest, by the flowers next to it."""
    rows = range(max(move[0] - 1, 0), min(move[0] + 2, game.height))
    cols = range(max(move[1] - 1, 0), min(move[1] + 2, game.width))
    side, opponent = game.side, get_opponent(game.side)
    own_tiles, opponent_tiles = (
        tuple(tile for tile in product(rows, cols) if get_flower_owner(game, tile) == owner)
        for owner in (side, opponent)
    )
    if move in opponent_tiles:
        return t"removes one of {opponent:possessive} {Span('flowers', opponent_tiles)}"
    if own_tiles and len(own_tiles) >= len(opponent_tiles):
        return t"builds on {side:possessive} {Span('flowers', own_tiles)} next to it"
    if opponent_tiles:
        return t"takes room from {opponent:possessive} {Span('flowers', opponent_tiles)} next to it"
    return t"starts a new group of flowers"
