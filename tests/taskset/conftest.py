import json

import pytest


@pytest.fixture
def criterion():
    def make(id="C-1", **keys):
        return {"id": id, "title": "Price", "match_criteria": "PASS if the memo gives the price.", **keys}

    return make


@pytest.fixture
def write(tmp_path, criterion):
    """Writes a task under tmp_path, and returns its folder."""

    def make(id="area/one", documents=None, **keys):
        folder = tmp_path / id
        folder.mkdir(parents=True, exist_ok=True)
        task = {
            "title": "T",
            "instructions": "Advise. Output: `memo.docx`",
            "criteria": [criterion()],
            **keys,
        }
        (folder / "task.json").write_text(json.dumps(task))
        for name, text in (
            {"deal.txt": "The price is $4,900,000."} if documents is None else documents
        ).items():
            (folder / "documents" / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "documents" / name).write_text(text, encoding="utf-8")
        return folder

    return make
