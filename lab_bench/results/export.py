"""Write the tables and the leaderboard to files, or give the tables as data frames."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from lab_bench.errors import InputError
from lab_bench.grading.model import OFFLINE_NOTICE
from lab_bench.results.build import OnAttempt, build_leaderboard
from lab_bench.results.leaderboard import AttemptFigures, Leaderboard
from lab_bench.results.model import Result
from lab_bench.results.rows import Entry, Row, load_rows
from lab_bench.results.tables import COLUMNS, Line, attempt_lines, run_line, schema

if TYPE_CHECKING:
    import pandas as pd

_LINES_HELD = 10_000
# A spreadsheet in some locales also starts a cell after a semicolon or a tab.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])""")


def write_results(
    rows: Sequence[Row],
    out: Path,
    *,
    public: bool = False,
    facts: Path | None = None,
    on_attempt: OnAttempt | None = None,
) -> Leaderboard:
    """Write `leaderboard.json`, `leaderboard.csv` and a Parquet file for each table into `out`.

    The public form has only the `runs` table, and never calls `on_attempt`.
    """
    private = [name for name in COLUMNS if name != "runs"]
    if public and (found := next((n for n in private if (out / f"{n}.parquet").exists()), None)):
        raise InputError(f"{out}: holds a private report ({found}.parquet). Give another folder with --out.")
    try:
        out.mkdir(parents=True, exist_ok=True)
        # A log that turns out to be unreadable must not leave half a table in place of a whole one.
        with TemporaryDirectory(dir=out, prefix=".tables-") as draft:
            board = _write(rows, Path(draft), [] if public else private, public, facts, on_attempt)
            for file in Path(draft).iterdir():
                file.replace(out / file.name)
    except OSError as error:
        raise InputError(f"{out}: can't be written ({error}). Give another folder with --out.") from error
    return board


def _write(
    rows: Sequence[Row],
    out: Path,
    tables: list[str],
    public: bool,
    facts: Path | None,
    also: OnAttempt | None,
) -> Leaderboard:
    notice = OFFLINE_NOTICE if any(row.graders.offline for row in rows) else None
    with ExitStack() as stack:
        writers = {
            name: stack.enter_context(pq.ParquetWriter(out / f"{name}.parquet", schema(name, notice)))
            for name in ("runs", *tables)
        }

        def write(name: str, lines: list[Line]) -> None:
            writers[name].write_table(pa.Table.from_pylist(lines, schema(name, notice)))

        if public:
            board = build_leaderboard(rows, public=True, facts=facts)
            write("runs", [run_line(row) for row in board.rows])
        else:
            board = _fill(rows, write, facts, also)
    (out / "leaderboard.json").write_text(board.model_dump_json(indent=2) + "\n", encoding="utf-8")
    (out / "leaderboard.csv").write_bytes(leaderboard_csv(board))
    return board


def _fill(
    rows: Sequence[Row], write: Callable[[str, list[Line]], None], facts: Path | None, also: OnAttempt | None
) -> Leaderboard:
    held: dict[str, list[Line]] = {name: [] for name in COLUMNS}

    def add(row: Row, entry: Entry, result: Result | None, figures: AttemptFigures) -> None:
        key = {"run": row.id, "name": row.name, "task": entry.task.id, "repeat": entry.repeat}
        for name, lines in attempt_lines(entry, result, figures).items():
            held[name] += [line | key for line in lines]
            if len(held[name]) >= _LINES_HELD:
                write(name, held[name])
                held[name] = []
        if also:
            also(row, entry, result, figures)

    board = build_leaderboard(rows, facts=facts, on_attempt=add)
    held["runs"] = [run_line(row) for row in board.rows]
    for name, lines in held.items():
        write(name, lines)
    return board


def leaderboard_csv(board: Leaderboard) -> bytes:
    """The `runs` table. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS["runs"])
    for line in map(run_line, board.rows):
        cells = map(line.get, COLUMNS["runs"])
        writer.writerow(_FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell for cell in cells)
    # Excel reads UTF-8 only after a byte order mark, which plain ASCII is better without.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")


def load_tables(*runs: str | Path, facts: Path | None = None) -> "dict[str, pd.DataFrame]":
    """The tables `runs`, `tasks`, `verdicts`, `flags` and `usage` of these RUNs, as data frames."""
    if not runs:
        raise InputError("load_tables needs a run: a folder of logs, or one .eval log.")
    parts: dict[str, list[pa.Table]] = {name: [] for name in COLUMNS}

    def keep(name: str, lines: list[Line]) -> None:
        parts[name].append(pa.Table.from_pylist(lines, schema(name)))

    _fill(load_rows(runs), keep, facts, None)
    return {name: pa.concat_tables(tables).to_pandas() for name, tables in parts.items()}
