"""Calibrate on labelled work."""

from collections.abc import Callable, Sequence
from random import Random

from lab_bench.calibration.examiner import Examiner, each
from lab_bench.calibration.labels import AuditItem, Item, RubricItem
from lab_bench.calibration.model import Answered, LabelledFigures, OnLabels
from lab_bench.calibration.on_tasks import marks_on
from lab_bench.calibration.statistics import agreement
from lab_bench.grading.exhibits import work_exhibits
from lab_bench.grading.material import Deliverable, text_document
from lab_bench.grading.model import OFFLINE_NOTICE
from lab_bench.grading.record import SourceRecord, Sources
from lab_bench.taskset.model import Criterion, TaskSpec

_FILE = "text.txt"


def sample_of(items: Sequence[Item], limit: int | None, seed: int) -> list[Item]:
    """A larger limit keeps the smaller sample, whose answers are paid for."""
    chosen = Random(seed).sample(range(len(items)), len(items))[:limit]
    return [items[at] for at in sorted(chosen)]


def _work(item: Item) -> list[Deliverable]:
    document = text_document(_FILE, item.text)
    return [Deliverable(document, document)]


async def _audited(examiner: Examiner, item: AuditItem) -> list[Answered]:
    record = SourceRecord(Sources([text_document(source.name, source.text) for source in item.sources]))
    audits = await examiner.audit(_work(item), record)
    return [
        Answered(
            id=item.id,
            label=item.hallucinated,
            answers={name: None if audit.fault else bool(audit.upheld()) for name, audit in audits.items()},
            reasons={
                name: (audit.fault,)
                if audit.fault
                else tuple(f"{f.claim.found} ({f.recheck_reasoning})" for f in audit.upheld())
                for name, audit in audits.items()
            },
        )
    ]


async def _judged(examiner: Examiner, item: RubricItem) -> list[Answered]:
    criteria = tuple(
        Criterion(id=c.id, title=c.title.strip() or c.id, match_criteria=c.match_criteria, check=c.check)
        for c in item.criteria
    )
    spec = TaskSpec(
        title="A text", instructions="The instructions for it were not recorded.", criteria=criteria
    )
    panel = await examiner.panel(work_exhibits(spec, _work(item)))
    return [
        Answered(
            id=item.id,
            criterion=criterion.id,
            label=criterion.passed,
            answers={name: mark.passed for name, mark in marks.items()},
            reasons={name: (mark.reasoning,) for name, mark in marks.items()},
        )
        for criterion in item.criteria
        if (marks := marks_on(criterion.id, 1, panel))
    ]


def _figures(
    cases: list[tuple[str, Answered]], graders: list[str], headline: list[str]
) -> LabelledFigures | None:
    def rows(names: list[str]) -> list[tuple[str, bool, bool | None]]:
        return [(source, case.label, case.answers[name]) for source, case in cases for name in names]

    if not cases:
        return None
    return LabelledFigures(
        **dict(agreement(rows(headline))),
        graders={name: agreement(rows([name])) for name in graders},
        items=tuple(case for _, case in cases),
    )


async def calibrate_on_labels(
    examiner: Examiner, items: Sequence[Item], seed: int, done: Callable[[str], None]
) -> OnLabels:
    async def examine(item: Item) -> list[Answered]:
        answered = await (
            _audited(examiner, item) if isinstance(item, AuditItem) else _judged(examiner, item)
        )
        done(item.id)
        return answered

    answers = await each(examine, items)
    cases = [(item.source, case) for item, own in zip(items, answers, strict=True) for case in own]
    auditors, judges = (
        [seat.grader.name for seat in seats] for seats in (examiner.auditors, examiner.judges)
    )
    return OnLabels(
        seed=seed,
        prompts=examiner.bench.graders.prompts,
        notices=(OFFLINE_NOTICE,) * examiner.offline,
        unanswered=dict(examiner.faults),
        cost=examiner.spending(),
        audit=_figures([case for case in cases if case[1].criterion is None], auditors, auditors[:1]),
        rubric=_figures([case for case in cases if case[1].criterion is not None], judges, judges),
    )
