"""The result of a match in a terminal, and the formatting that `rate` and `tune` share."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table

from tulips._text import escape_control_characters
from tulips.arena.match import Match
from tulips.arena.standings import Pairing, PlayerStats, WinDrawLoss
from tulips.arena.tournament import Tournament
from tulips.cli.output import quote_argument
from tulips.replay.sizes import SIZES
from tulips.stats.elo import Interval
from tulips.stats.sprt import LLR_THRESHOLD, Bounds

_STDERR_LINE_COUNT, _MAX_IDENTICAL_LINES = 3, 5
# In a cross table: the width of one opponent's column, and of the rank and size columns together.
_OPPONENT_COLUMN_WIDTH, _FIXED_COLUMNS_WIDTH = 5, 30


class Printer:
    """Prints names and bots' output as plain text: never as markup or control characters."""

    def __init__(self) -> None:
        self.console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)

    def print_line(self, text: str = "", style: str | None = None) -> None:
        self.console.print(escape_control_characters(text), style=style)

    def print_table(self, headings: list[str], rows: list[list[object]]) -> None:
        """Print a table whose first column is left-aligned."""
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1))
        table.add_column(headings[0], overflow="fold")
        for heading in headings[1:]:
            table.add_column(heading, justify="right")
        for row in rows:
            table.add_row(*(escape_control_characters(str(cell)) for cell in row))
        self.console.print(table)


def format_elo(interval: Interval, sign: str = "+") -> str:
    value, low, high = (
        f"{round(end):{sign}}" if math.isfinite(end) else "unbounded" for end in interval
    )
    return f"{value} (95%: {low} to {high})"


def format_cause_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} x {cause}" for cause, count in Counter(counts).most_common())


def _format_score(tally: WinDrawLoss) -> str:
    return "-" if tally.score is None else f"{tally.score:.1%}"


def _count_forfeits(record: PlayerStats) -> int:
    return sum(count.occurrences for count in record.forfeits.values())


def _print_pairing(printer: Printer, pairing: Pairing, sprt: Bounds | None) -> None:
    printer.print_line(f"{pairing.first.name}  against  {pairing.second.name}", "bold")
    tallies = {
        "overall": pairing.tally,
        "as tulips": pairing.as_tulips,
        "as daisies": pairing.as_daisies,
    }
    tallies |= {f"{size} fields": tally for size, tally in pairing.by_size.items()}
    printer.print_table(
        ["", "wins", "draws", "losses", "score"],
        [
            [label, tally.wins, tally.draws, tally.losses, _format_score(tally)]
            for label, tally in tallies.items()
        ],
    )
    if (stats := pairing.stats).pairs:
        printer.print_line(
            f" Elo {format_elo(stats.elo)}, normalized {format_elo(stats.normalized_elo)}"
        )
        score = "{:.1%} (95%: {:.1%} to {:.1%})".format(*stats.score)
        printer.print_line(
            f" {stats.pairs} pairs scored {score}; {stats.tied_fraction:.0%} of them tied"
        )
    if sprt:
        llr, result = stats.llr(sprt), stats.verdict(sprt)
        decision = f"{sprt[result == 'H1']:g} accepted" if result else "undecided"
        if result and abs(llr) < LLR_THRESHOLD:
            decision += " early, by the e-value test"
        printer.print_line(
            f" SPRT [{sprt[0]:g}, {sprt[1]:g}]: LLR {llr:.2f} of +/-{LLR_THRESHOLD:.2f}, {decision}"
        )
    printer.print_line(f" {pairing.conclusion(sprt)}", "bold")


def _print_two_players(printer: Printer, match: Match) -> None:
    _print_pairing(printer, match.pairings[0], match.sprt)
    printer.print_line()
    rows: list[list[object]] = []
    for record in sorted(match.records, key=lambda record: -(record.tally.score or 0)):
        times = (f"{ms:.2f}" for ms in (record.mean_ms, record.slowest_ms, record.slowest_first_ms))
        rows.append([record.name, _format_score(record.tally), _count_forfeits(record), *times])
    printer.print_table(["player", "score", "forfeits", "mean ms", "slowest", "first turn"], rows)
    printer.print_line()
    for record in match.records:
        for cause, (count, last_game, forfeit) in record.causes.items():
            detail = "" if forfeit.detail in ("", cause) else f", {forfeit.detail}"
            printer.print_line(
                f"{record.name}: {count} x {cause}; last in game {last_game}{detail}"
            )
            for line in forfeit.get_stderr_tail(_STDERR_LINE_COUNT):
                printer.print_line(f"    {line}", "dim")


def _print_many_players(printer: Printer, match: Match) -> None:
    ranking = match.ranking
    rows: list[list[object]] = []
    for rank, (record, (elo, _, high)) in enumerate(ranking, 1):
        rating = f"{round(elo):+}", f"+/-{high - elo:.0f}"
        results = record.tally.games, _format_score(record.tally), _count_forfeits(record)
        rows.append([f"{rank} {record.name}", *rating, *results, f"{record.slowest_ms:.1f}"])
    printer.print_table(["player", "Elo", "95%", "games", "score", "forfeits", "slowest ms"], rows)
    printer.print_line()
    _print_cross_table(printer, match, [record for record, _ in ranking])
    printer.print_line()
    for record, _ in ranking:
        errors = [
            count
            for count in record.causes.values()
            if count.last_forfeit.termination.is_player_error
        ]
        if errors:
            _, last_game, forfeit = max(errors, key=lambda count: count.last_game)
            counts = format_cause_counts(
                {count.last_forfeit.cause: count.occurrences for count in errors}
            )
            detail = forfeit.detail or "".join(forfeit.get_stderr_tail(1))
            printer.print_line(
                f"{record.name}: {counts}; last in game {last_game}{detail and ': '}{detail}"
            )
    identical = [pairing for pairing in match.pairings if pairing.has_identical_moves]
    for pairing in identical[:_MAX_IDENTICAL_LINES]:
        printer.print_line(pairing.conclusion())
    if omitted_count := len(identical[_MAX_IDENTICAL_LINES:]):
        printer.print_line(f"So did {omitted_count} more pairings: see identical_pairs in --json.")


def _print_cross_table(printer: Printer, match: Match, ranked: list[PlayerStats]) -> None:
    """Print each player's score against each rank, and on each size of field."""
    scores: dict[tuple[str, str], float | None] = {}
    for pairing in match.pairings:
        first, second, score = pairing.first.name, pairing.second.name, pairing.tally.score
        scores[first, second], scores[second, first] = score, None if score is None else 1 - score
    opponents = {f"v{rank}": record.name for rank, record in enumerate(ranked, 1)}
    if match.gauntlet:
        opponents = {
            heading: name for heading, name in opponents.items() if name == match.records[0].name
        }
    # To fit the width, drop the names first, and then the columns of the lowest ranks.
    max_columns = (printer.console.width - _FIXED_COLUMNS_WIDTH) // _OPPONENT_COLUMN_WIDTH
    headings = list(opponents)[: max(1, max_columns)]
    label_width = max(0, max_columns - len(headings)) * _OPPONENT_COLUMN_WIDTH + len("score %")
    rows: list[list[object]] = []
    for rank, record in enumerate(ranked, 1):
        label = escape_control_characters(f"{rank} {record.name}")
        row_scores = [scores.get((record.name, opponents[heading])) for heading in headings]
        row_scores += [tally.score for tally in record.by_size.values()]
        cells = ("-" if score is None else f"{100 * score:.0f}" for score in row_scores)
        rows.append([label if cell_len(label) <= label_width else rank, *cells])
    printer.print_table(["score %", *headings, *SIZES], rows)
    if len(headings) < len(opponents):
        printer.print_line(f" The scores against ranks past {len(headings)} are in --json.")


def print_standings(match: Match) -> None:
    """Print the tables of `match`, and commands for the next steps."""
    printer, directory, config = Printer(), quote_argument(match.folder), match.config
    is_duel = len(match.records) == 2
    (_print_two_players if is_duel else _print_many_players)(printer, match)
    counts = [pairing.pair_counts for pairing in match.pairings if not pairing.has_identical_moves]
    is_mostly_tied = 2 * sum(count[2] for count in counts) > sum(map(sum, counts))
    if is_mostly_tied and not (config.balanced or config.start_notations):
        printer.print_line("Most pairs tie: with --balanced, fewer games give the same precision.")
    adjudicated_count = sum(pairing.adjudicated for pairing in match.pairings)
    note = f"; {adjudicated_count} ended by adjudication" if adjudicated_count else ""
    printer.print_line(f"{match.played} games (--seed {match.seed}) are in {directory}{note}")
    # The first player is usually the one under test.
    losers = [record for record in match.records if record.last_lost_game is not None]
    for record in losers[: 1 + is_duel]:
        replay_path = quote_argument(match.replay_path(record.last_lost_game or 0))
        printer.print_line(f"Watch {record.name} lose: tulips view {replay_path}")
    if losers:
        printer.print_line(
            f"List losses: tulips games {directory} --loser={quote_argument(losers[0].name)}"
        )
    else:
        printer.print_line(f"Watch a game: tulips view {quote_argument(match.replay_path(0))}")
    print_snapshot_hint(printer, match)


def print_snapshot_hint(printer: Printer, tournament: Tournament[Any, Any]) -> None:
    """Print the player spec that names the saved snapshot of the first source player."""
    for manifest in tournament.config.players:
        if manifest.source:
            spec = quote_argument(f"{tournament.folder}@{manifest.name}")
            printer.print_line(f"This version of {manifest.name} as a player: {spec}")
            return
