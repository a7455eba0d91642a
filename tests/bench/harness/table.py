"""Results, and their Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    title: str
    method: str
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Row:
    table: Table
    cells: Sequence[str | int]
    met: bool | None = None
    """Whether the row's target was met, if it has one."""
    details: Sequence[str] = ()
    """Disagreements and faults, listed under the table."""


def render(rows: Sequence[Row]) -> str:
    tables = dict.fromkeys(row.table for row in rows)
    return "\n\n".join(_render(table, [row for row in rows if row.table == table]) for table in tables)


def _render(table: Table, rows: Sequence[Row]) -> str:
    judged = any(row.met is not None for row in rows)
    header = [*table.columns, "Result"] if judged else table.columns
    lines = [f"## {table.title}", "", table.method, "", _line(header), _line(["---"] * len(header))]
    for row in rows:
        result = {True: "met", False: "**missed**", None: ""}[row.met]
        lines.append(_line([*row.cells, result] if judged else row.cells))
    if details := [f"- {detail}" for row in rows for detail in row.details]:
        lines += ["", *details]
    return "\n".join(lines)


def _line(cells: Sequence[str | int]) -> str:
    return "| " + " | ".join(f"{cell:,}" if isinstance(cell, int) else cell for cell in cells) + " |"
