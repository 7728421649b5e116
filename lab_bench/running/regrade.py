"""The rows of `lab-bench grade`: a folder of deliverables, or the rows of an earlier run."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from lab_bench.errors import InputError
from lab_bench.results.logs import Log, read_logs
from lab_bench.results.model import Subject
from lab_bench.results.rows import Row, rows_of
from lab_bench.running.budget import Budget
from lab_bench.running.ledger import Saved, saved_in
from lab_bench.running.options import Setup
from lab_bench.running.outside import Outside
from lab_bench.running.row import RowRun, incomplete
from lab_bench.running.runner import Entrant, resolve_out
from lab_bench.taskset import LabTask


def graded_entrants(
    setup: Setup, source: str, out: str, budget: Budget, name: str | None, warn: Callable[[str], None]
) -> list[Entrant]:
    source = resolve_out(source)
    if "://" not in source and not Path(source).exists():
        raise InputError(f"{source}: no such file or folder. Give a folder of deliverables, or a run.")
    logs = read_logs(source)
    if not logs:
        return [_outside(setup, Path(source), budget, name, warn)]
    if f"{out}/".startswith(f"{source}/") or any(log.location.rpartition("/")[0] == out for log in logs):
        raise InputError(f"{out}: --out must lie outside the run that is graded, which is left as it is.")
    # A run that was graded several times over holds each row once for each grading.
    rows = list({row.subject.model_dump_json(): row for row in rows_of(logs)}.values())
    if name and len(rows) > 1:
        raise InputError(
            f"{source} holds {len(rows)} rows, and --name can name only one. Give one of its logs."
        )
    return [_again(setup, row, logs, budget, name) for row in rows]


def _outside(
    setup: Setup, root: Path, budget: Budget, name: str | None, warn: Callable[[str], None]
) -> Entrant:
    if not root.is_dir():
        raise InputError(f"{root}: neither a lab-bench log nor a folder of deliverables.")
    outside = Outside(root, setup.planned)
    if missing := [task.id for task in setup.tasks if task.id not in outside.folders]:
        warn(
            f"{root} has no folder for {_some(missing)}. Each scores zero, as no deliverable. "
            "To grade only some tasks, select them with --id, --area or --tag."
        )
    subject = Subject(name=name or root.name, model=outside.model, agent="outside")
    return Entrant(
        RowRun(setup, subject, budget, supply=lambda task, _: Saved(submission=outside.submission(task)))
    )


def _again(setup: Setup, row: Row, logs: list[Log], budget: Budget, name: str | None) -> Entrant:
    attempted, known = {task.id for task in row.tasks}, {task.id for task in setup.planned}
    selected = setup.options.area or setup.options.tag or setup.options.id
    if not attempted & known or (attempted - known and not selected):
        raise InputError(
            f"{setup.root} lacks {_some(sorted(attempted - known))}. Give the tasks that the run was made on."
        )
    setup = replace(
        setup,
        planned=tuple(task for task in setup.planned if task.id in attempted),
        tasks=tuple(task for task in setup.tasks if task.id in attempted),
    )
    if not setup.tasks:
        raise InputError(f"Shard {setup.options.shard} has none of the run's tasks. Use fewer shards.")
    entries = {(entry.task.id, entry.repeat): entry.logged for entry in row.entries if entry.logged}
    tasks = {task.id: task for task in setup.tasks}
    changed = {
        logged.task
        for logged in entries.values()
        if (task := tasks.get(logged.task))
        and logged.stub.task_fingerprint != task.fingerprint
        and logged.result().attempt.inputs_fingerprint not in (None, task.inputs_fingerprint)
    }
    if changed:
        raise InputError(
            f"The instructions, documents or deliverable names of {_some(sorted(changed))} have changed since "
            f"{row.name} worked on them, so its work can't be held to them. Run the agent again, or select other tasks."
        )

    def supply(task: LabTask, repeat: int) -> Saved:
        logged = entries.get((task.id, repeat))
        return (
            saved_in(logged)
            if logged
            else Saved(submission=incomplete("The run holds no attempt at this task."))
        )

    subject = row.subject.model_copy(update={"name": name}) if name else row.subject
    repeats = max(entry.repeat for entry in row.entries if entry.task.id in tasks)
    return Entrant(RowRun(setup, subject, budget, supply=supply, repeats=repeats), origin=logs)


def _some(ids: list[str]) -> str:
    listed = ", ".join(ids[:3]) + (f" and {len(ids) - 3} more" if len(ids) > 3 else "")
    return f"the task{'s' * (len(ids) > 1)} {listed}"
