"""Choose the two rows, and refuse a pair whose scores don't mean the same."""

import os
import shlex

from lab_bench.bundled import bundled
from lab_bench.errors import InputError
from lab_bench.grading.profile import load_profile
from lab_bench.results.rows import Row, load_rows
from lab_bench.results.wording import differences, printable

_MOST_IDS = 30


def choose_row(run: str, name: str | None, option: str) -> Row:
    """The run's only row, or the one that `name` is the name of, or an unambiguous part of it."""
    rows = load_rows([run])
    exact = [row for row in rows if name in (row.name, row.id)]
    found = exact or [row for row in rows if (name or "").casefold() in row.name.casefold()]
    if len(found) == 1:
        return found[0]
    fault = f"holds {len(found) or 'no'} rows{f' that match {name!r}' if name else ''}"
    choices = "".join(f"\n  {option} {printable(shlex.quote(row.name))}" for row in found or rows)
    raise InputError(f"{run}: {fault}. Choose one:{choices}")


def require_comparable(base: Row, new: Row, base_run: str, new_run: str) -> None:
    if base.group == new.group:
        return
    lines = [f"{base_run} and {new_run} can't be compared. From the first to the second:"]
    lines += [f"  {printable(difference)}" for difference in differences(base, new)]
    before, after = ({task.id for task in row.tasks} for row in (base, new))
    shared = sorted(before & after)
    if not shared:
        raise InputError("\n".join([*lines, "They have no task in common. Run both on the same tasks."]))

    options = _grading_options(new)
    if before != after:
        options += [word for task in shared[:_MOST_IDS] for word in ("--id", task)]
    # `grade` uses today's prompts and reader, and they may be neither run's.
    same_graders = (base.graders.judges, base.graders.auditor) == (new.graders.judges, new.graders.auditor)
    other_release = base.graders.reader != new.graders.reader or (
        same_graders and base.graders.prompts != new.graders.prompts
    )
    stale = [base_run, new_run] if other_release or after - before else [base_run]
    outs = {run: _regraded(run) for run in stale}
    lines.append("To compare them, grade again alike:")
    lines += [
        f"  {shlex.join(['lab-bench', 'grade', new.tasks_dir, run, '--out', out, *options])}"
        for run, out in outs.items()
    ]
    lines.append(f"  {shlex.join(['lab-bench', 'compare', *(outs.get(r, r) for r in (base_run, new_run))])}")
    if before != after and len(shared) > _MOST_IDS:
        more = len(shared) - _MOST_IDS
        lines.append(
            f"That selects the first {_MOST_IDS} shared tasks. Add the other {more} with --id or --area."
        )
    if any(word.endswith(".yaml") for word in options[:2]):
        lines.append(f"For {options[1]}, give the path of the profile that graded {new_run}.")
    if any(task not in new.tasks for task in base.tasks if task.id in after):
        lines.append(
            "If a task's instructions or documents changed, run the earlier version on it again instead."
        )
    raise InputError("\n".join(lines))


def _regraded(run: str) -> str:
    """Beside the run's folder, since `grade` won't write inside it."""
    if "://" not in run and os.path.basename(run.rstrip("/")) in (".", ".."):
        run = os.path.abspath(run)
    if run.endswith((".eval", ".json")):
        run = os.path.dirname(run if "://" in run else os.path.abspath(run))
    return f"{run.rstrip('/')}-regraded"


def _grading_options(row: Row) -> list[str]:
    graders, name = row.graders, row.profile.removesuffix(" with other graders")
    ours = (bundled("configs") / "profiles" / f"{name}.yaml").is_file()
    profile = load_profile(name) if ours else None
    options = ["--profile", name if ours else f"{name}.yaml"]
    judges = sorted(judge.model for judge in graders.judges)
    if profile is None or judges != sorted(judge.model for judge in profile.judges):
        options += [word for judge in judges for word in ("--judge", judge)]
    if profile is None or graders.auditor.model != profile.auditor.model:
        options += ["--auditor", graders.auditor.model]
    if graders.criteria_per_call != 1:
        options += ["--criteria-per-call", str(graders.criteria_per_call)]
    return options
