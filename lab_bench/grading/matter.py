"""Consistency criteria, judged over all the deliverables of a matter."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from lab_bench.grading.bench import Bench
from lab_bench.grading.exhibits import matter_exhibit
from lab_bench.grading.material import Deliverable
from lab_bench.grading.model import MatterGrade
from lab_bench.grading.panel import run_panel
from lab_bench.grading.session import Session
from lab_bench.taskset.model import LabTask


class _Work(NamedTuple):
    task: LabTask
    attempt: str
    files: Sequence[Deliverable]


class Matters:
    """Gathers each matter's attempts as they end. The last to end has the matter judged, so none has to wait."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._gathered: dict[tuple[str, int], dict[str, _Work]] = defaultdict(dict)

    async def add(
        self, task: LabTask, attempt: str, files: Sequence[Deliverable], repeat: int, session: Session
    ) -> MatterGrade | None:
        matter = task.spec.matter
        if matter is None:
            return None
        gathered = self._gathered[matter, repeat]
        gathered[task.id] = _Work(task, attempt, files)
        if not set(task.matter_tasks) <= set(gathered):
            return None
        del self._gathered[matter, repeat]
        works = [gathered[name] for name in sorted(gathered)]
        attempts = [(work.task, work.files) for work in works]
        criteria = {c.id: c for each, _ in attempts for c in each.spec.criteria_of("consistency")}
        if not criteria:
            return None
        panel = await run_panel(session, self._bench, [matter_exhibit(attempts, list(criteria.values()))])
        return MatterGrade(
            matter=matter,
            tasks=tuple(sorted(gathered)),
            attempts=tuple(work.attempt for work in works),
            criteria=tuple(criteria.values()),
            panel=panel,
        )
