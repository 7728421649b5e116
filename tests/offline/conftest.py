import pytest

from lab_bench.documents import Block, Document


@pytest.fixture
def document():
    def make(text, name="memo.md", warnings=()):
        lines = text.splitlines()
        return Document(name, tuple(Block(f"line {n}", line) for n, line in enumerate(lines, 1)), warnings)

    return make
