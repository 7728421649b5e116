import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from lab_bench.cli import app
from lab_bench.documents import UnreadableError, read_document
from lab_bench.errors import InputError
from tests.documents.files import change, docx, paragraph

SHARED = Path(__file__).parents[3] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")


def test_read_prints_what_graders_get_and_warns_apart(tmp_path):
    data = docx(paragraph("[b]Orrin & Vale[/b] €", change("del", "x")))
    (tmp_path / "a.docx").write_bytes(data)
    result = CliRunner().invoke(app, ["read", str(tmp_path / "a.docx"), "--view", "markup"])
    assert (result.exit_code, result.stdout) == (0, read_document(data, "a.docx", "markup").text + "\n")
    assert result.stderr.startswith("warning: Malformed XML")


@pytest.mark.parametrize(
    ("name", "cause"), [("gone.docx", "No such file"), ("empty.docx", "empty"), ("", "directory")]
)
def test_bad_input_names_the_file_and_the_cause(tmp_path, name, cause):
    (tmp_path / "empty.docx").touch()
    error = CliRunner().invoke(app, ["read", str(tmp_path / name)]).exception
    assert isinstance(error, InputError)
    assert re.match(f"{re.escape(str(tmp_path / name))}: .*{cause}", str(error))


@needs_shared
def test_each_hard_case_has_what_it_must_and_nothing_it_must_not():
    folder = SHARED / "documents" / "cases"
    for name, case in json.loads((folder / "expected.json").read_text(encoding="utf-8")).items():
        try:
            document = read_document((folder / name).read_bytes(), name, case.get("view", "accepted"))
        except UnreadableError:
            assert case.get("unreadable"), name
            continue
        text = " ".join(document.text.split())
        assert [part for part in case["must"] if part not in text] == [], name
        assert [part for part in case["must_not"] if part in text] == [], name


@needs_shared
def test_every_public_task_and_submission_file_is_read():
    paths = [path for path in (SHARED / "lab").rglob("*") if path.is_file()]
    assert paths
    assert all(read_document(path.read_bytes(), path.name, "markup").text for path in paths)
