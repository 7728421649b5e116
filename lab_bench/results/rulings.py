"""Apply a person's rulings to a result."""

from lab_bench.grading.model import Flag, Panel, Verdict
from lab_bench.records import digest
from lab_bench.results.model import Result, Ruling
from lab_bench.taskset.model import Criterion
from lab_bench.text.quotes import fold


def criterion_subject(result: Result, criterion: Criterion) -> str:
    """What a ruling on a criterion is about: its wording, the instructions and the files that it judges."""
    named = () if result.attempt.closed_book else criterion.deliverables
    files = {f.name: f.fingerprint for f in result.grade.deliverables if not named or f.name in named}
    wording = (criterion.id, criterion.match_criteria, [level.description for level in criterion.levels])
    conduct = result.attempt.id if criterion.kind == "conduct" else None
    return digest("criterion", result.task.id, result.task.spec.instructions, wording, files, conduct)


def flag_subject(result: Result, flag: Flag) -> str:
    """What a ruling on a flag is about: the statement, the file that makes it, and the sources."""
    file = next((f.fingerprint for f in result.grade.deliverables if f.name == flag.claim.file), None)
    statement = fold(flag.claim.found or flag.claim.quote).strip(".,;:")
    return digest("flag", result.task.id, result.task.spec.instructions, file, statement, result.task.sources)


def standing_rulings(result: Result) -> dict[str, Ruling]:
    """The latest ruling on each subject."""
    return {ruling.subject: ruling for ruling in result.rulings}


def reviewed(result: Result) -> Result:
    """The result with its rulings in force. A ruling on a criterion stands in for every judge."""
    rulings = standing_rulings(result)
    if not rulings or result.grade.outcome != "submitted":
        return result

    def ruled_panel(panel: Panel, criteria: tuple[Criterion, ...]) -> Panel:
        ruled = {
            c.id: rulings[subject] for c in criteria if (subject := criterion_subject(result, c)) in rulings
        }
        verdicts = [
            Verdict(
                criterion=name,
                judge=judge.name,
                level=ruling.decision,
                reasoning=ruling.reason,
                basis="reviewer",
            )
            for name, ruling in ruled.items()
            for judge in result.grade.graders.judges
            if isinstance(ruling.decision, int)
        ]
        return Panel(
            verdicts=(*(v for v in panel.verdicts if v.criterion not in ruled), *verdicts),
            ungraded=tuple(gap for gap in panel.ungraded if gap.criterion not in ruled),
        )

    def ruled_flag(flag: Flag) -> Flag:
        ruling = rulings.get(flag_subject(result, flag))
        if ruling is None or flag.status in ("merged", "set_aside"):
            return flag
        if ruling.decision == "dismissed":
            return flag.model_copy(update={"status": "dismissed"})
        return flag.model_copy(update={"status": "upheld", "severity": ruling.decision})

    grade, spec = result.grade, result.task.spec
    audit = grade.audit and grade.audit.model_copy(
        update={"flags": tuple(map(ruled_flag, grade.audit.flags))}
    )
    panel = ruled_panel(grade.panel, spec.criteria_of("work"))
    conduct = ruled_panel(grade.conduct, spec.criteria_of("conduct"))
    return result.model_copy(
        update={"grade": grade.model_copy(update={"panel": panel, "conduct": conduct, "audit": audit})}
    )
