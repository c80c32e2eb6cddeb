"""A table that is laid out once and shown as terminal text, CSV, Markdown, LaTeX or HTML."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import pandas as pd

from analysis.output.latex import latex_text, one_line

BEST, SECOND = 1, 2
MISSING = "–"
ROWS_A_PAGE = 36
MOST_PRINTED = 60
_STYLES = {BEST: "\x1b[1m{}\x1b[0m", SECOND: "\x1b[4m{}\x1b[0m"}


class Caveat(str):
    """A note that limits a result, and so is typeset with its table. Other notes are comments in the LaTeX."""


@dataclass(frozen=True)
class Cell:
    """`value` is the unrounded number, for CSV. `detail` is small print, for HTML. `rank` is BEST, SECOND or 0.

    `about` names the paintings behind it, for a page that can show them.
    """

    text: str
    value: float | None = None
    detail: str = ""
    rank: int = 0
    about: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Table:
    """The first `names` columns hold text and the rest numbers. `notes` go under the table.

    `groups` gives each column a heading above its own. With `blocks`, rows are ruled off by their first cell.
    """

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    names: int = 1
    notes: Sequence[str] = ()
    groups: Sequence[str] = ()
    blocks: bool = False
    signature: str = ""

    @property
    def footnotes(self) -> list[str]:
        return [*self.notes, *([f"Signature: {self.signature}"] if self.signature else [])]

    def spans(self) -> list[tuple[str, int]]:
        return [(group, len(list(columns))) for group, columns in groupby(self.groups)]

    def ruled_rows(self) -> list[tuple[bool, Sequence[Cell]]]:
        """Each row, and whether a rule goes above it. A block's name is shown once."""
        if not self.blocks:
            return [(False, row) for row in self.rows]
        blocks = [list(rows) for _, rows in groupby(self.rows, key=lambda row: row[0].text)]
        return [
            (b > 0 and r == 0, [Cell(""), *row[1:]] if r else row)
            for b, block in enumerate(blocks)
            for r, row in enumerate(block)
        ]

    def to_frame(self) -> pd.DataFrame:
        rows = [[cell.text if cell.value is None else cell.value for cell in row] for row in self.rows]
        header = [title.rstrip(" ↓↑") for title in self._flat_header()]
        return pd.DataFrame(rows, columns=header, dtype=object).replace(MISSING, "")

    def to_text(self, styled: bool = False) -> str:
        """`styled` adds a terminal's codes for bold and underline."""
        grid = [[Cell(title) for title in self._flat_header()], *(row for _, row in self.ruled_rows()[:MOST_PRINTED])]
        widths = [max(len(one_line(cell.text)) for cell in column) for column in zip(*grid, strict=True)]
        grid.insert(1, [Cell("-" * width) for width in widths])

        def shown(column: int, cell: Cell) -> str:
            text = one_line(cell.text)
            padding = " " * (widths[column] - len(text))
            text = _STYLES[cell.rank].format(text) if styled and cell.rank else text
            return text + padding if column < self.names else padding + text

        lines = ["  ".join(shown(*each) for each in enumerate(row)).rstrip() for row in grid]
        if len(self.rows) > MOST_PRINTED:
            lines.append(f"… and {len(self.rows) - MOST_PRINTED:,} more rows in the files.")
        return "\n".join([one_line(self.caption), "", *lines, "", *map(one_line, self.notes)]).rstrip()

    def to_markdown(self) -> str:
        def shown(cell: Cell) -> str:
            return {BEST: "**{}**", SECOND: "<ins>{}</ins>"}.get(cell.rank, "{}").format(_markdown(cell.text))

        rule = [":--" if column < self.names else "--:" for column in range(len(self.header))]
        grid = [map(_markdown, self._flat_header()), rule, *(map(shown, row) for _, row in self.ruled_rows())]
        table = "\n".join(f"| {' | '.join(row)} |" for row in grid)
        return "\n\n".join([_markdown(self.caption), table, *map(_markdown, self.footnotes)]) + "\n"

    def to_latex(self) -> str:
        def shown(cell: Cell) -> str:
            return {BEST: r"\textbf{%s}", SECOND: r"\underline{%s}"}.get(cell.rank, "%s") % latex_text(cell.text)

        head = []
        if self.groups:
            head.append(" & ".join(rf"\multicolumn{{{n}}}{{c}}{{{latex_text(g)}}}" for g, n in self.spans()) + r" \\")
            end = 0
            for group, count in self.spans():
                end += count
                head += [rf"\cmidrule(lr){{{end - count + 1}-{end}}}"] if group else []
        head += [" & ".join(map(latex_text, self.header)) + r" \\", r"\midrule"]
        rows = [r"\midrule " * ruled + " & ".join(map(shown, row)) + r" \\" for ruled, row in self.ruled_rows()]
        lines = [
            r"% Needs \usepackage{booktabs}. With \usepackage{graphicx}, it shrinks to fit the line.",
            *(f"% {one_line(note)}" for note in self.footnotes),
        ]
        starred = any(cell.value is not None and cell.text.endswith("*") for row in self.rows for cell in row)
        caveats = ["* Significant at 0.05."] * starred + [note for note in self.notes if isinstance(note, Caveat)]
        # A float can't break across pages, so a long table becomes several.
        for start in range(0, max(1, len(rows)), ROWS_A_PAGE):
            lines += [
                *([r"\clearpage"] if start else []),
                r"\begin{table}",
                r"\centering",
                *([r"\addtocounter{table}{-1}"] if start else []),
                rf"\caption{{{'Continued.' if start else latex_text(self.caption)}}}",
                r"\providecommand{\resizebox}[3]{#3}",
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                rf"\begin{{tabular}}{{{'l' * self.names}{'r' * (len(self.header) - self.names)}}}",
                r"\toprule",
                *head,
                *rows[start : start + ROWS_A_PAGE],
                r"\bottomrule",
                r"\end{tabular}}",
                *([rf"\par\smallskip\footnotesize {latex_text(' '.join(caveats))}"] if caveats else []),
                r"\end{table}",
            ]
        return "\n".join(lines) + "\n"

    def _flat_header(self) -> list[str]:
        groups = self.groups or [""] * len(self.header)
        return [f"{group} {title}".strip() for group, title in zip(groups, self.header, strict=True)]


def number(value: float, decimals: int, rank: int = 0, detail: str = "") -> Cell:
    return (
        Cell(MISSING)
        if pd.isna(value)
        else Cell(f"{value:z.{decimals}f}", value if decimals else round(value), detail, rank)
    )


def interval(low: float, high: float, decimals: int) -> str:
    return MISSING if pd.isna(low) else f"{low:z.{decimals}f} to {high:z.{decimals}f}"


def percent(share: float, rank: int = 0) -> Cell:
    return number(100 * share, 1, rank)


def percent_interval(low: float, high: float) -> Cell:
    return Cell(interval(100 * low, 100 * high, 1))


def p_value(p: float, star: bool = False) -> Cell:
    return Cell(MISSING) if pd.isna(p) else Cell(("<0.001" if p < 0.001 else f"{p:.3f}") + "*" * bool(star), p)


def ranks(values: pd.Series, decimals: int, lower_is_better: bool) -> list[int]:
    """BEST, SECOND or 0 for each value. Values that print alike rank alike, and the last is never marked."""
    places = values.map(f"{{:.{decimals}f}}".format).astype(float).rank(method="dense", ascending=lower_is_better)
    return [int(place) if place <= min(SECOND, values.count() - 1) else 0 for place in places]


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", one_line(text))
