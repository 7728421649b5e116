import hashlib
import os
import unicodedata
from pathlib import Path

import pytest

from lab_bench.errors import InputError
from lab_bench.records import digest
from lab_bench.taskset import load_tasks, shard_of

REAL = Path(__file__).parents[3] / "shared/lab/tasks"


def ids(tasks):
    return [task.id for task in tasks]


def refusal(root, **selection):
    with pytest.raises(InputError) as error:
        load_tasks(root, **selection)
    return str(error.value)


@pytest.mark.skipif(not REAL.is_dir(), reason="../shared/lab is absent")
def test_a_public_task_loads_unchanged():
    [task] = load_tasks(REAL)
    assert (task.area, len(task.spec.criteria), len(task.sources)) == ("corporate-ma", 55, 8)
    assert task.spec.deliverables == ("change-of-control-extraction-report.docx",)


def test_tasks_are_selected_by_area_tag_and_id_in_any_case(tmp_path, write):
    write("tax/b", tags=["M&A"]), write("tax/deep/a"), write("ip/[c]", tags=["m&a"])
    assert ids(load_tasks(tmp_path)) == ["ip/[c]", "tax/b", "tax/deep/a"]
    assert ids(load_tasks(tmp_path, areas=["TAX"], tags=["m&A"])) == ["tax/b"]
    assert ids(load_tasks(tmp_path, ids=["*/A", "ip/[c]"])) == ["ip/[c]", "tax/deep/a"]
    assert "Its areas: ip, tax" in refusal(tmp_path, areas=["tax", "taxes"])
    assert "it holds: ip/[c]" in refusal(tmp_path, areas=["ip"], ids=["tax/*"])


def test_the_faults_of_all_selected_tasks_and_no_others_stop_a_run(tmp_path, write, criterion):
    write("a/good"), write("b/one", title=""), write("b/two", criteria=[criterion(match_criteria=None)])
    (write("c/broken") / "task.json").write_text("{")
    message = refusal(tmp_path, areas=["b"])
    assert "one/task.json: title: is empty" in message
    assert "two/task.json: criterion C-1, criteria[0].match_criteria: is empty" in message
    assert "broken" not in message
    assert ids(load_tasks(tmp_path, areas=["a"])) == ["a/good"]
    assert "broken/task.json" in refusal(tmp_path, tags=["any"])


def test_the_root_may_be_one_task(tmp_path, write):
    folder = write()
    assert ids(load_tasks(folder)) == ids(load_tasks(folder / "task.json")) == ["one"]
    assert load_tasks(folder)[0].fingerprint == load_tasks(tmp_path)[0].fingerprint
    assert "select this task by id" in refusal(write("area/two", {}, docs_dir="../one/documents"))
    assert "no such folder" in refusal(tmp_path / "nowhere")
    assert "holds no task" in refusal(folder / "documents")


def test_shared_documents_are_hashed_once(tmp_path, write, monkeypatch):
    (tmp_path / "dms/Société A").mkdir(parents=True)
    (tmp_path / "dms/Société A/task.json").write_text('{"due": "Friday"}')
    write("a/one", {}, docs_dir="../../dms"), write("a/two", {}, docs_dir="..\\..\\DMS")
    calls, original = [], hashlib.file_digest
    monkeypatch.setattr(hashlib, "file_digest", lambda *given: calls.append(1) or original(*given))
    one, two = load_tasks(tmp_path)
    assert one.sources == two.sources and len(calls) == 1
    assert (one.sources[0].name, one.sources[0].fingerprint) == (
        "Société A/task.json",
        digest(b'{"due": "Friday"}'),
    )


def test_a_task_file_among_documents_is_a_source(tmp_path, write):
    folder = write()
    write("area/one/documents/old", {})
    [task] = load_tasks(tmp_path)
    assert [source.name for source in task.sources] == ["deal.txt", "old/task.json"]
    (folder / "task.yml").write_text("title: T")
    assert "both task.json and task.yml" in refusal(tmp_path)


def test_litter_and_decomposed_accents_change_nothing(tmp_path, write):
    clean = write("a/清洁", {"合同 é.txt": "x"})
    litter = [".DS_Store", "~$合同.docx", "Thumbs.db", "__MACOSX/._a", "sub/._b", ".~lock.a.docx#"]
    dirty = write("b/脏", {unicodedata.normalize("NFD", "合同 é.txt"): "x", **dict.fromkeys(litter, "?")})
    write("__MACOSX/b")
    assert ids(load_tasks(tmp_path)) == ["a/清洁", "b/脏"]
    assert load_tasks(clean)[0].fingerprint == load_tasks(dirty)[0].fingerprint


def test_the_fingerprint_changes_with_any_input(tmp_path, write, criterion):
    seen = set()
    for keys in (
        {},
        {"version": "2"},
        {"criteria": [criterion(title="Other")]},
        {"documents": {"deal.txt": "x"}},
    ):
        seen.add(load_tasks(write(**keys))[0].fingerprint)
    for answer in ("yes", "no"):
        (tmp_path / "area/one/ref.md").write_text(answer)
        seen.add(load_tasks(write(reference_answer="ref.md"))[0].fingerprint)
    assert len(seen) == 6


@pytest.mark.parametrize(
    ("instructions", "expected"),
    [
        ("Do it.\n\n### Output:\nmemo.docx\nlog.xlsx", ["memo.docx", "log.xlsx"]),
        (
            "### Output:\r\n- `a.docx` — a markup of `deal.txt`\r\n2. **b.xlsx**: the log",
            ["a.docx", "b.xlsx"],
        ),
        ("### Output:\n`a.docx`\n\nKeep it short, and do not edit b.docx.", ["a.docx"]),
        ("### Output:\nClosing Memo.docx\nv1.2_notes.md (brief)", ["Closing Memo.docx", "v1.2_notes.md"]),
        ("### Output:\nSave your review of deal.txt as memo.docx.", ["memo.docx"]),
        ("Read `deal.txt`. Output: `a.docx` and `b.xlsx`.", ["a.docx", "b.xlsx"]),
        (
            "Output: `a.docx` (a markup of `deal.txt`), `b.xlsx`, and a note `c.md`.",
            ["a.docx", "b.xlsx", "c.md"],
        ),
        ("Output: a.docx, b.xlsx.", ["a.docx", "b.xlsx"]),
        ("**Output:** 法律意见书.docx、清单.xlsx", ["法律意见书.docx", "清单.xlsx"]),
        ("Output: `output/a.docx`", ["a.docx"]),
        ("### Output:\n`a.docx`\n### Notes\n`b.docx` is old.", ["a.docx"]),
        ("Review `deal.txt` under Section 4.2 and report.", []),
        ("### Output:\nA short memo, e.g. two pages.", []),
    ],
)
def test_deliverables_are_found_in_the_instructions(write, instructions, expected):
    assert list(load_tasks(write(instructions=instructions))[0].spec.deliverables) == expected


@pytest.mark.parametrize("declared", [{"a.docx": "The memo"}, ["a.docx"], "a.docx"])
def test_declared_deliverables_come_first(write, declared):
    assert load_tasks(write(deliverables=declared))[0].spec.deliverables == ("a.docx",)


def test_no_criterion_waits_for_a_file_that_was_never_asked_for(write, criterion):
    named = [["Memo.DOCX"], ["memo.docx", "secret.xlsx"], ["log.xlsx"]]
    criteria = [criterion(f"C-{n}", deliverables=files) for n, files in enumerate(named)]
    [task] = load_tasks(
        write(instructions="Also keep log.xlsx.", deliverables=["memo.docx"], criteria=criteria)
    )
    assert task.spec.deliverables == ("memo.docx", "log.xlsx")
    assert [c.deliverables for c in task.spec.criteria] == [("memo.docx",), (), ("log.xlsx",)]


@pytest.mark.parametrize(
    ("keys", "of_criterion", "message"),
    [
        ({"deliverables": ["out/a.docx"]}, {}, "has a folder in its name"),
        ({"format_version": 2, "title": None}, {}, "Upgrade lab-bench"),
        ({"docs_dir": "."}, {}, "would put the task file into the sandbox"),
        ({"docs_dir": ".."}, {}, "would put the task file into the sandbox"),
        ({"docs_dir": "../../../elsewhere"}, {}, "outside the task root"),
        ({"docs_dir": "missing"}, {}, "is not a folder"),
        ({"reference_answer": "documents/deal.txt"}, {}, "would put the reference answer"),
        ({"reference_answer": "none.md"}, {}, "none.md is not a file"),
        ({"criteria": []}, {}, "criteria: is empty"),
        ({}, {"kind": "conduct"}, "none is of kind work"),
        ({}, {"kind": "consistency"}, "name its matter"),
        ({}, {"check": {"amount": "a lot"}}, "check.amount"),
        ({}, {"check": {"date": "03/04/2025"}}, "may mean 2025-03-04 or 2025-04-03"),
        ({}, {"check": {"contians": "x"}}, "check.contians: is not a known key"),
        ({}, {"check": {}}, "tests nothing"),
        ({}, {"levels": ["a", {"description": "b", "check": {"amount": "1.234"}}]}, "levels[1].check.amount"),
    ],
)
def test_a_faulty_task_is_refused(tmp_path, write, criterion, keys, of_criterion, message):
    write(**{"criteria": [criterion(**of_criterion)], **keys})
    assert message in refusal(tmp_path)


def test_criterion_ids_must_differ(tmp_path, write, criterion):
    write(criteria=[criterion(), criterion()])
    assert "criterion C-1, id: is used by 2" in refusal(tmp_path)


def test_answers_and_other_tasks_stay_out_of_the_sandbox(tmp_path, write):
    (write("a/one") / "model_answer").mkdir()
    (tmp_path / "a/one/model_answer/memo.md").write_text("The answer.")
    write("b/two", {}, docs_dir="../../a"), write("b/three", {}, docs_dir="../../a/one/model_answer")
    assert "the task file of a/one" in refusal(tmp_path, ids=["b/two"])
    assert "the model answer of a/one" in refusal(tmp_path, ids=["b/three"])


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("../../../../outside.txt", "outside the task root"),
        ("../task.json", "would put the task file"),
        ("gone.txt", "broken link"),
        (".", "already listed"),
        (None, "not an ordinary file"),
    ],
)
def test_an_unsafe_entry_among_documents_is_refused(tmp_path, write, target, message):
    (tmp_path / "outside.txt").write_text("x")
    entry = write("root/a/one") / "documents/entry"
    entry.symlink_to(target) if target else os.mkfifo(entry)
    assert message in refusal(tmp_path / "root")


def test_a_closed_book_task_needs_no_documents(write):
    assert load_tasks(write(documents={}, closed_book=True))[0].sources == ()


def test_a_matter_is_known_whole_and_its_criteria_must_agree(tmp_path, write, criterion):
    for name in ("m/1", "m/2"):
        write(name, matter="M", criteria=[criterion(), criterion("K", kind="consistency")])
    assert load_tasks(tmp_path, ids=["m/1"])[0].matter_tasks == ("m/1", "m/2")
    write("m/2", matter="M", criteria=[criterion(), criterion("K", kind="consistency", title="Other")])
    assert "has another consistency criterion" in refusal(tmp_path, ids=["m/1"])
    write("m/2", matter="m ")
    assert "Spell one matter one way" in refusal(tmp_path, ids=["m/1"])
    (tmp_path / "m/2/task.json").write_text('{"matter": "M",')
    assert "seems to belong to the selected matter" in refusal(tmp_path, ids=["m/1"])


def test_shards_are_balanced_and_keep_a_matter_together(tmp_path, write):
    for n in range(9):
        write(f"a/{n}", **({"matter": "M"} if n % 4 == 0 else {}))
    tasks = load_tasks(tmp_path)
    shards = [ids(shard_of(tasks, index, 3)) for index in (1, 2, 3)]
    assert shards == [["a/0", "a/4", "a/8"], ["a/1", "a/3", "a/6"], ["a/2", "a/5", "a/7"]]
    assert ids(shard_of(tasks[::-1], 2, 3)) == shards[1]
    assert shard_of(tasks, 20, 20) == []
    with pytest.raises(InputError, match="numbered from 1"):
        shard_of(tasks, 0, 3)
