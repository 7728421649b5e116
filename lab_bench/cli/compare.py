"""`lab-bench compare`."""

import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo

from lab_bench.errors import InputError


def compare(
    runs: Annotated[list[str], Argument(metavar="BASE NEW", help="Two runs, or any number with --history.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    markdown: Annotated[bool, Option("--markdown", help="Print Markdown, for a pull request.")] = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write a page.")] = None,
    side_effect: Annotated[
        float, Option(metavar="POINTS", help="A task down by this many points is a side effect.")
    ] = 2,
    base_row: Annotated[str | None, Option(metavar="NAME", help="Which row, if BASE holds several.")] = None,
    new_row: Annotated[str | None, Option(metavar="NAME", help="Which row, if NEW holds several.")] = None,
    reviewed: Annotated[bool, Option("--reviewed", help="Put people's rulings in force.")] = False,
    history: Annotated[bool, Option("--history", help="List each version's score and change.")] = False,
) -> None:
    """Tell whether a change helped. Exits 1 on side effects, a regression, a veto or missing grades."""
    if as_json and markdown:
        raise InputError("Give --json or --markdown, not both.")
    if not 0 < side_effect < math.inf:
        raise InputError("--side-effect must be a number of points above 0.")
    if history and (base_row or new_row):
        raise InputError("--history lists every row. Leave out --base-row and --new-row.")
    if not history and len(runs) != 2:
        raise InputError("Give two runs, BASE and NEW. To list several versions, add --history.")

    from rich.console import Console

    from lab_bench.compare.build import compare_rows, history_of, versions_in
    from lab_bench.compare.markdown import as_markdown
    from lab_bench.compare.model import Comparison, History
    from lab_bench.compare.page import write_page
    from lab_bench.compare.pairing import choose_row, require_comparable
    from lab_bench.compare.terminal import print_found

    found: Comparison | History
    if history:
        found = history_of(versions_in(runs), threshold=side_effect, reviewed=reviewed)
    else:
        base, new = choose_row(runs[0], base_row, "--base-row"), choose_row(runs[1], new_row, "--new-row")
        require_comparable(base, new, *runs)
        found = compare_rows(base, new, threshold=side_effect, reviewed=reviewed)
    if html:
        write_page(found, html)
        echo(f"Wrote {html}", err=True)
    if as_json or markdown:
        # As bytes, so that a file or a pipe gets UTF-8 whatever the locale.
        echo((found.model_dump_json(indent=2) if as_json else as_markdown(found)).encode())
    else:
        print_found(found, Console())
    if isinstance(found, Comparison) and found.finding:
        raise Exit(1)
