"""The manual's commands and links."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import typer

from lab_bench.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "scorers/README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def commands(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_tutorial_goes_from_documents_to_a_verdict_with_no_key(cli):
    shutil.copytree(ROOT / "examples", "examples")
    for program, *words in commands(ROOT / "docs/tutorial.md"):
        if program == "lab-bench":
            ran = cli(*words)
            assert ran.status == 0, ran.err
        else:
            subprocess.run([program, *words], check=True)
    assert "Verdict: improved." in ran.out
    assert {"rent", "term"} <= set(re.findall(r"\w+", ran.out))
    reverse = cli("compare", "results/v2", "results/v1")
    assert (reverse.status, "Verdict: regressed." in reverse.out) == (1, True)


def test_every_command_in_the_manual_is_one_that_lab_bench_takes():
    given = [words[1:] for page in PAGES for words in commands(page) if words[0] == "lab-bench"]
    assert {words[0] for words in given} == set(typer.main.get_command(app).commands)
    for words in given:
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context("lab-bench", words)


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
