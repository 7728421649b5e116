"""Merge logs into rows: one for each model and its settings, under one set of tasks and graders."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from lab_bench.grading.model import Graders
from lab_bench.records import digest
from lab_bench.results.logs import Log, LoggedAttempt, require_logs
from lab_bench.results.metrics import Tally
from lab_bench.results.model import PlannedTask, Subject


@dataclass(frozen=True)
class Entry:
    """One attempt that a row is answerable for."""

    task: PlannedTask
    repeat: int
    """From 1, within the row and task."""

    logged: LoggedAttempt | None
    """None where no log holds a score for it. It then counts as incomplete."""

    tally: Tally
    """Without rulings."""


@dataclass(frozen=True)
class Row:
    name: str
    """Different for each of the rows loaded together."""

    subject: Subject
    profile: str
    graders: Graders
    batch: bool
    tasks_dir: str
    tasks: tuple[PlannedTask, ...]
    entries: tuple[Entry, ...]
    created: datetime
    """When its first log was begun."""

    logs: tuple[str, ...]

    @cached_property
    def group(self) -> str:
        """Equal for rows that may be ranked together."""
        return digest(self.graders, self.tasks)

    @cached_property
    def id(self) -> str:
        return digest(self.subject, self.group)


def load_rows(runs: Sequence[str | Path]) -> list[Row]:
    """The rows that these RUNs hold, oldest first."""
    return rows_of(require_logs(runs))


def rows_of(logs: Sequence[Log]) -> list[Row]:
    """Within a run, a later log overrides an earlier. Across runs, different attempts are repeats."""
    runs: dict[str, list[Log]] = defaultdict(list)
    for log in logs:
        runs[digest(log.folder, log.run, log.info.subject, log.info.graders)].append(log)
    alike: dict[str, list[list[Log]]] = defaultdict(list)
    for run in runs.values():
        alike[digest(run[0].info.subject, run[0].info.graders, _planned(run))].append(run)

    rows, seen = [], Counter[str]()
    for row in map(_row, alike.values()):
        seen[row.name] += 1
        rows.append(row if seen[row.name] == 1 else replace(row, name=f"{row.name} #{seen[row.name]}"))
    return rows


def _planned(run: list[Log]) -> tuple[PlannedTask, ...]:
    tasks = {task.id: task for log in run for task in log.info.tasks}
    for attempt in run[-1].attempts:
        # A log that `inspect score` graded again may hold an edited rubric.
        now = {"fingerprint": attempt.stub.task_fingerprint, "criteria": attempt.stub.tally.criteria}
        tasks[attempt.task] = tasks[attempt.task].model_copy(update=now)
    return tuple(tasks[name] for name in sorted(tasks))


def _row(runs: list[list[Log]]) -> Row:
    logs = sorted((log for run in runs for log in run), key=lambda log: log.info.created)
    info, tasks = logs[-1].info, _planned(runs[0])
    current = {task.id: task.fingerprint for task in tasks}
    age = {log.location: position for position, log in enumerate(logs)}
    slots: dict[tuple[str, int], list[LoggedAttempt]] = defaultdict(list)
    for run in runs:
        latest = {
            (attempt.task, attempt.epoch): attempt
            for log in run
            for attempt in log.attempts
            if attempt.stub.task_fingerprint == current[attempt.task]
        }
        for slot, attempt in latest.items():
            slots[slot].append(attempt)

    epochs = {
        task.id: log.epochs for log in sorted(logs, key=lambda log: log.epochs) for task in log.info.tasks
    }
    entries = []
    for task in tasks:
        attempts = [
            attempt
            for epoch in range(1, epochs[task.id] + 1)
            for attempt in _standing(sorted(slots[task.id, epoch], key=lambda each: age[each.log]))
        ]
        # Grading several runs again as one gives an attempt another epoch. It still counts once.
        found = sorted(filter(None, attempts), key=lambda each: age[each.log])
        newest = {attempt.stub.attempt_id: attempt.log for attempt in found if attempt.stub.finished}
        attempts = [a for a in attempts if not (a and a.stub.finished) or newest[a.stub.attempt_id] == a.log]
        missing = Tally.missing(task.id, task.criteria, len(info.graders.judges))
        entries += [
            Entry(task, repeat, attempt, attempt.stub.tally if attempt else missing)
            for repeat, attempt in enumerate(attempts, start=1)
        ]
    return Row(
        name=info.subject.label,
        subject=info.subject,
        profile=info.profile,
        graders=info.graders,
        batch=any(log.info.batch for log in logs),
        tasks_dir=info.tasks_dir,
        tasks=tasks,
        entries=_related(entries, logs),
        created=logs[0].info.created,
        logs=tuple(log.location for log in logs),
    )


def _related(entries: Sequence[Entry], logs: Sequence[Log]) -> tuple[Entry, ...]:
    """Tell each attempt what else the row holds that bears on its result."""
    grades: dict[tuple[str, str], list[LoggedAttempt]] = defaultdict(list)
    for attempt in (attempt for log in logs for attempt in log.attempts):
        grades[attempt.task, attempt.stub.attempt_id].append(attempt)
    standing = frozenset(entry.logged.stub.attempt_id for entry in entries if entry.logged)

    def related(logged: LoggedAttempt) -> LoggedAttempt:
        others = tuple(each for each in grades[logged.task, logged.stub.attempt_id] if each != logged)
        return replace(logged, superseded=others, beside=standing)

    return tuple(replace(entry, logged=entry.logged and related(entry.logged)) for entry in entries)


def _standing(attempts: list[LoggedAttempt]) -> Sequence[LoggedAttempt | None]:
    """The latest grade of each finished attempt. One that a fault cut short gives way to its retry."""
    finished = {attempt.stub.attempt_id: attempt for attempt in attempts if attempt.stub.finished}
    return list(finished.values()) or attempts[-1:] or [None]
