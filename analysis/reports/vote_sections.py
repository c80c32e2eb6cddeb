"""The sections on one question's votes."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.output.figures import Bars, Intervals, Matrix, method_colours
from analysis.output.report import Section
from analysis.output.tables import BEST, Caveat, Cell, Table, interval, number, p_value, percent, percent_interval
from analysis.reports.findings import (
    HOLM,
    MOST_BARS,
    cut_short,
    few_clusters,
    pair_name,
    records,
    row_notes,
    size,
    starred,
    verdict,
)
from analysis.stats.breakdowns import win_matrix
from analysis.stats.clustered import ALPHA
from analysis.stats.sequential import DECIDED
from paintjury.errors import listing

OUTCOMES = {"First preferred": "#0072b2", "Tie": "#f0e442", "Second preferred": "#b84a00"}
PAIR_HEADER = ("Method A", "Method B", "Win A (%)", "Tie (%)", "Win B (%)", "Total", "p (sign)", "p", "p (Holm)")
PREFERENCE = ("Preference A (%)", "95% interval")
TESTS = (
    "p (sign) treats votes as independent, which they are not. p and the interval allow for repeated participants "
    f"and paintings, unless noted. {HOLM} Preference counts a tie as half a win."
)
EXTREMES = 4
MOST_NAMED_COLUMNS = 8


def pairs_section(votes: pd.DataFrame, pairs: pd.DataFrame) -> Section:
    notes = [TESTS, *row_notes(pairs, pair_name), *few_clusters(votes), *cut_short(pairs)]
    if lopsided := [pair_name(pair) for pair in records(pairs) if abs(pair.a_on_left - 0.5) > 0.25 and pair.total > 20]:
        notes.append(
            f"{listing(lopsided)}: one method was mostly on the left. If those are the sides that were shown, a liking "
            "for one side counts as a preference."
        )
    rows = [_pair_row(pair) for pair in records(pairs)]
    table = Table(f"Preferences: {size(votes, 'vote')}.", [*PAIR_HEADER, *PREFERENCE], rows, 2, notes)
    shown = pairs[:MOST_BARS]
    counts = shown[["wins", "ties", "losses"]].to_numpy()
    figure = Bars(list(shown["method_a"]), list(shown["method_b"]), list(OUTCOMES), list(OUTCOMES.values()), counts)
    return Section("pairs", "Win rates", verdict(pairs), figure, table)


def medium_section(pairs: pd.DataFrame) -> Section:
    rows = [[Cell(pair.medium), *_pair_row(pair)] for pair in records(pairs)]
    notes = [TESTS, *row_notes(pairs, lambda pair: f"{pair_name(pair)} in {pair.medium}")]
    table = Table("Preferences by medium.", ["Medium", *PAIR_HEADER, *PREFERENCE], rows, 3, notes, blocks=True)
    finding = f"Each medium is tested on its own paintings. {verdict(pairs)}"
    return Section("pairs_by_medium", "By medium", finding, table=table, printed=False)


def _pair_row(pair: Any) -> list[Cell]:
    lead = np.sign(pair.wins - pair.losses) * (pair.p_holm < ALPHA)
    return [
        Cell(pair.method_a),
        Cell(pair.method_b),
        number(pair.win_percent, 1, BEST if lead > 0 else 0),
        number(pair.tie_percent, 1),
        number(pair.loss_percent, 1, BEST if lead < 0 else 0),
        number(pair.total, 0),
        p_value(pair.p_sign),
        p_value(pair.p),
        starred(pair.p_holm),
        percent(pair.preference),
        percent_interval(pair.low, pair.high),
    ]


def ranking_section(ranking: pd.DataFrame) -> Section:
    apart = ranking["group"].max() > 1
    rows = [
        [
            *([Cell(f"Group {row.group}")] if apart else []),
            Cell(row.method),
            number(row.strength, 3),
            Cell(interval(row.low, row.high, 3)),
            number(row.rank, 0),
            Cell(interval(row.rank_low, row.rank_high, 0) if row.rank_low < row.rank_high else str(row.rank)),
            number(row.votes, 0),
        ]
        for row in records(ranking)
    ]
    header = [*(["Group"] if apart else []), "Method", "Strength", "95% interval", "Rank", "95% ranks", "Votes"]
    notes = ["A is preferred to B with chance A / (A + B). Ties count half.", *row_notes(ranking, lambda r: r.method)]
    table = Table("Bradley-Terry ranking.", header, rows, 1 + apart, notes, blocks=bool(apart))
    colours = method_colours(ranking["method"])
    figure = Intervals(
        "Strength" + " within its group" * int(apart),
        [f"{row.method} (group {row.group})" if apart else row.method for row in records(ranking)],
        list(ranking["strength"]),
        list(ranking["low"]),
        list(ranking["high"]),
        colours=[colours[method] for method in ranking["method"]],
        methods=list(ranking["method"]),
    )
    leaders, rivals = ranking["method"][ranking["rank"] == 1], ranking["method"][ranking["rank_low"] == 1]
    if apart:
        finding = f"No votes link the {ranking['group'].max()} groups of methods, so there is no single ranking."
    elif len(leaders) > 1:
        finding = f"{listing(list(leaders))} share first place."
    elif len(ranking) == 2:
        finding = f"{leaders.iloc[0]} ranks first. For two methods, the test of their win rates is the sharper one."
    else:
        others = listing(list(rivals[1:]))
        finding = f"{leaders.iloc[0]} ranks first" + (
            f", but {others} could be." if others else ", significantly ahead of every other."
        )
    return Section("ranking", "Ranking", finding, figure, table)


def matrix_section(pairs: pd.DataFrame, ranking: pd.DataFrame) -> Section:
    methods = list(ranking["method"])
    matrix, numbered = win_matrix(pairs, pd.Index(methods)), len(methods) > MOST_NAMED_COLUMNS
    rows = [
        [Cell(f"{place}. {method}" if numbered else method), *map(percent, shares)]
        for place, (method, shares) in enumerate(zip(methods, matrix.tolist(), strict=True), 1)
    ]
    header = ["Method", *(map(str, range(1, len(methods) + 1)) if numbered else methods)]
    table = Table("Preference for the row over the column (%), with ties counted half.", header, rows)
    finding = "How often the method of each row is preferred to that of each column."
    return Section("matrix", "Win matrix", finding, Matrix(methods, 100 * matrix), table, printed=False)


def paintings_section(by_painting: pd.DataFrame, method: str) -> Section:
    own = by_painting[by_painting["method"] == method]
    count = min(EXTREMES, len(own) // 2)
    ordered = own.sort_values(["win_rate", "matches"], ascending=False, kind="stable")
    best, hardest = (
        ordered[:count],
        ordered[count:].sort_values(["win_rate", "matches"], ascending=[True, False])[:count],
    )

    def cells(row: Any) -> list[Cell]:
        rate = number(row.win_rate, 2, detail=interval(row.low, row.high, 2))
        return [Cell(row.painting, about={"painting": row.painting}), number(row.matches, 0), number(row.wins, 0), rate]

    table = Table(
        f"Win rate of {method} against all other methods, on its best and hardest paintings.",
        ["Painting", "Matches", "Wins", "Win rate"] * 2,
        [[*cells(a), *cells(b)] for a, b in zip(records(best), records(hardest), strict=True)],
        notes=["A tie is not a win. These were picked for being extreme, so new votes would bring them closer."],
        groups=["Best"] * 4 + ["Hardest"] * 4,
    )
    top, bottom = next(records(best)), next(records(hardest))
    finding = (
        f"{method} wins {top.win_rate:.0%} of its matches on {top.painting}, "
        f"and {bottom.win_rate:.0%} on {bottom.painting}."
    )
    return Section("best_and_hardest", "Best and hardest paintings", finding, table=table, printed=False)


def sides_section(sides: pd.DataFrame) -> Section:
    if sides.empty:
        return Section("sides", "Side bias", "No pair was shown both ways round, so side bias can't be measured.")
    row = next(records(sides))
    cells = [percent(row.left_share), percent_interval(row.low, row.high), starred(row.p), number(row.n, 0)]
    notes = ["Over the pairs that were shown both ways round, each way with equal weight.", *row_notes(sides, str)]
    table = Table("Preference for the left side.", ["Left (%)", "95% interval", "p", "Votes"], [cells], 0, notes)
    lean = f"Participants favour the {'left' if row.left_share > 0.5 else 'right'}."
    finding = (
        f"{lean if row.p < ALPHA else 'Neither side is significantly favoured.'} The left gets {row.left_share:.1%}."
    )
    return Section("sides", "Side bias", finding, table=table, printed=row.p < ALPHA)


def sequential_section(pairs: pd.DataFrame) -> Section:
    rows = [
        [
            *map(Cell, (row.method_a, row.method_b, row.status, row.winner)),
            number(row.participants, 0),
            starred(row.p_anytime),
        ]
        for row in records(pairs)
    ]
    given = f"It is conditional on {pairs['conditional_on'].iloc[0]}: it says nothing about other paintings."
    table = Table(
        "The sequential test.",
        ["Method A", "Method B", "Status", "Preferred", "Participants", "p (anytime, Holm)"],
        rows,
        names=4,
        notes=["Each participant counts once, by their mean vote, so the keenest can't decide a pair.", Caveat(given)],
    )
    decided = f"{(pairs['status'] == DECIDED).sum():,} of {len(pairs):,}"
    finding = f"Pairs decided: {decided}. Unlike p, this test stays valid however often you look. {given}"
    return Section("sequential", "Decided or not", finding, table=table, printed=False)


def questions_section(ranking: pd.DataFrame) -> Section:
    questions = list(ranking["question"].unique())
    cells = {
        (row.method, row.question): number(row.strength, 3, BEST * (row.rank == 1), interval(row.low, row.high, 3))
        for row in records(ranking)
    }
    rows = [
        [Cell(method), *(cells.get((method, question), number(np.nan, 0)) for question in questions)]
        for method in ranking["method"].unique()
    ]
    notes = [f"Q{place}: {question}" for place, question in enumerate(questions, 1)]
    header = ["Method", *(f"Q{place}" for place in range(1, len(questions) + 1))]
    table = Table("Bradley-Terry strength by question.", header, rows, notes=notes)
    return Section("by_question", "By question", "Each question is analyzed on its own votes.", table=table)
