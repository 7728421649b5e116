from benchmarks.blind_trial import VIEW, Asked, packed, pages
from lab_bench.grading.prompts import fenced
from tests.calibration.conftest import CONTRACT, MEMO


def asked(stage, work, question=""):
    return Asked(stage, (("user", fenced("file", work, "memo.md")), ("user", question)))


def test_no_reader_gets_two_versions_of_one_deliverable_or_two_stages_of_it():
    apart = [asked("list", MEMO), asked("recheck", MEMO), asked("list", MEMO.replace("55,000", "70,000"))]
    judged = [asked("judge", MEMO[:700], question) for question in "ab"]
    packets = packed([*apart, *judged, asked("list", CONTRACT[::-1])], readers=1)
    homes = [next(at for at, p in enumerate(packets) if each in p.requests) for each in (*apart, *judged)]
    assert len(packets) == len(set(homes)) == 4
    assert homes[-1] == homes[-2]


def test_a_long_part_is_split_between_lines_and_loses_nothing():
    text = MEMO * 200
    found = pages(text)
    assert "".join(found) == text
    assert all(len(page) <= VIEW and page.endswith("\n") for page in found)
