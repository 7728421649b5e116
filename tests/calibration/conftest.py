import json

import pytest

from tests.support.scenes import criterion, write_task, write_work

CONTRACT = """\
Supply Agreement between Larkspur Optics Ltd and Brenmoor Glass LLC.
2.1 The initial term of this agreement expires on 30 June 2031.
3.1 Larkspur shall pay Brenmoor an annual supply fee of $240,000 in advance.
3.2 Larkspur shall pay a tooling charge of $36,000 and a freight charge of $14,500 on signing.
4.1 Brenmoor shall deliver replacement lenses within 20 days after a defect notice.
5.1 Either party shall pay default interest of 8% on overdue invoices.
6.1 The security deposit is $55,000, held by the escrow agent.
"""

MEMO = """\
# The agreement
Larkspur Optics Ltd buys lenses from Brenmoor Glass LLC. The initial term of the agreement expires on 30 June 2031. \
Section 2.1 says nothing about renewal, so Larkspur has no promise of supply from Brenmoor after that.
Under Section 3.1, Larkspur must pay an annual supply fee of $240,000 in advance. Brenmoor has asked for that fee to \
be reviewed, and the two sides have still to meet about it.
Under Section 4.1, Brenmoor must deliver replacement lenses within 20 days after a defect notice. That is the remedy \
that the agreement gives Larkspur for a breach of the specification.
The signing payments are a tooling charge of $36,000 and a freight charge of $14,500. Section 3.2 sets them out, and \
Larkspur will want to budget for the payment of the pair of them.
Under Section 5.1, Larkspur must pay default interest of 8% on overdue invoices. The clause applies to the two sides \
alike, and it is the one term of the agreement on default.
The escrow agent holds a security deposit of $55,000.
# Next steps
Offer Brenmoor an annual supply fee of $240,000 for a further term.
"""

CRITERIA = [
    criterion("term", match_criteria="PASS if it ends on 30 June 2031.", check={"date": "2031-06-30"}),
    criterion("fee", match_criteria="PASS if it gives the fee of $240,000.", check={"amount": "$240,000"}),
    criterion("deposit", match_criteria="PASS if it gives the $55,000 deposit.", check={"amount": "$55,000"}),
]


@pytest.fixture
def matter(tmp_path):
    """Writes a task with a model answer, and gives the folder of tasks."""

    def write(task_id="supply/lenses", criteria=CRITERIA, memo=MEMO, contract=CONTRACT, **keys):
        root = write_task(tmp_path / "tasks", task_id, criteria, {"contract.txt": contract}, **keys)
        return root if memo is None else write_work(root, f"{task_id}/model_answer", {"memo.md": memo})

    return write


@pytest.fixture
def labels(tmp_path):
    def write(*items):
        file = tmp_path / "labels.jsonl"
        lines = (item if isinstance(item, str) else json.dumps(item, ensure_ascii=False) for item in items)
        file.write_text("\n".join(lines), encoding="utf-8")
        return file

    return write
