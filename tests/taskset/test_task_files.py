import json

import pytest

from lab_bench.errors import InputError
from lab_bench.taskset import load_tasks

HEAD = "title: 意见\ninstructions: |\n  Advise.\n  Briefly.\nclosed_book: true\n"
CRITERION = "criteria:\n  - id: C-1\n    title: T\n    match_criteria: M\n"
SAME = {
    "title": "意见",
    "instructions": "Advise.\nBriefly.\n",
    "closed_book": True,
    "criteria": [{"id": "C-1", "title": "T", "match_criteria": "M"}],
}


def load(folder, text, name="task.yaml", encoding="utf-8"):
    folder.mkdir(exist_ok=True)
    (folder / name).write_bytes(text.encode(encoding))
    return load_tasks(folder)[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_json_and_yaml_however_saved_give_one_fingerprint(tmp_path, encoding, newline):
    clean = load(tmp_path / "clean", json.dumps(SAME), "task.json").fingerprint
    for name, text in (
        ("Task.YML", HEAD + CRITERION),
        ("task.json", json.dumps(SAME, indent=1, ensure_ascii=False)),
    ):
        assert load(tmp_path / name, text.replace("\n", newline), name, encoding).fingerprint == clean


def test_yaml_keeps_what_was_typed(tmp_path):
    text = """version: 1.10
second_pass: no
criteria:
  - &first
    id: 010
    title: no
    match_criteria: 1:30  # a comment
    check: {date: 2025-03-01, amount: 1.50, contains: [yes, 1e3, 0x1F]}
    levels: {0: off, 1: on}
  - {<<: *first, id: 1.10}
"""
    spec = load(tmp_path, HEAD + text).spec
    first, second = spec.criteria
    assert (spec.version, spec.second_pass, first.id, second.id) == ("1.10", False, "010", "1.10")
    assert (first.title, first.match_criteria, second.levels[1].description) == ("no", "1:30", "on")
    assert (first.check.date, first.check.amount) == (("2025-03-01",), ("1.50",))
    assert first.check.contains == ("yes", "1e3", "0x1F")


def test_what_only_looks_like_a_slip_is_read_as_typed(tmp_path):
    text = CRITERION + "    levels: [0 - misses, 1 - names]\n    check: {contains: [“Rent”], amount: -5}\n"
    spec = load(tmp_path, HEAD + text + "deliverables: Smith, Jones and Co. memo.docx\n").spec
    assert (spec.deliverables, spec.criteria[0].top_level) == (("Smith, Jones and Co. memo.docx",), 1)
    assert spec.criteria[0].check.contains == ("“Rent”",)


def test_json_keeps_a_number_as_typed(tmp_path):
    assert load(tmp_path, json.dumps(SAME)[:-1] + ', "version": 1.10}', "task.json").spec.version == "1.10"


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CRITERION + "    title: Again\n", 'line 10: the key "title" is given twice'),
        (CRITERION.replace(": M", ": PASS if 发票 #12 is cited"), "line 9: YAML drops the text from #"),
        (CRITERION + "    check: {amount: [$4,900,000]}\n", "a comma splits a number"),
        (CRITERION + "    check:\n      absent: null\n      contains: x\n", "check.absent: has no value"),
        (CRITERION.replace(": M", ": PASS if: it is"), "line 9: is not valid YAML"),
        (CRITERION.replace(": M", ": !important point"), "YAML tag"),
        (CRITERION + "---\ntitle: Two\n", "not valid YAML"),
        (CRITERION + "    check:\n      absent:\n        • a\n        • b\n", "line 12: .* not a list"),
        (CRITERION + "deliverables:\n  -a.md\n  -b.md\n", "not a list"),
        (CRITERION + "    check: {contains_any: [“rent, annual”]}\n", "curly quotation marks"),
        (CRITERION + "deliverables: [“memo.docx”]\n", "curly quotation marks"),
        (CRITERION + "deliverables: memo.docx, schedule.xlsx\n", "one file's name"),
        (CRITERION + "deliverables: memo.docx and schedule.xlsx\n", "one file's name"),
        (CRITERION + "    levels: [2 - advises, 1 - names, 0 - misses]\n", "from the best down"),
        (CRITERION + "    levels:\n      - 0: a\n      - 1: b\n", 'take no "- "'),
        (CRITERION.replace("match_criteria", "Match criteria"), 'If "Match criteria" is meant'),
        (CRITERION + "tiers: {Good: 1}\n", "has the keys name and min_points"),
        (BOMB, "expands past the limit"),
        ("a: &a [*a]\n", "nests deeper"),
        ("a: " + "[" * 100_000, "nests deeper|nesting depth"),
    ],
    ids=lambda value: value[-24:],
)
def test_yaml_that_would_change_a_rubric_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, HEAD + text)


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ('{"title": "a", "title": "b"}', "utf-8", "given twice"),
        ('{"title": "é"}', "cp1252", "Save it as UTF-8"),
        ('{"title": "a",}', "utf-8", "line 1 column"),
        ("[" * 100_000, "utf-8", "nests deeper"),
        ('{"a": ' + "[" * 60 + "]" * 60 + "}", "utf-8", "nests deeper"),
        ("[]", "utf-8", "holds no task"),
        ("3", "utf-8", "holds no task"),
    ],
    ids=lambda value: value[-24:],
)
def test_bad_json_is_refused_with_its_cause(tmp_path, text, encoding, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text, "task.json", encoding)
