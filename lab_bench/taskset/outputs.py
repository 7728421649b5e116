"""The file names that a task's instructions ask for."""

import re
from collections.abc import Collection

from lab_bench.taskset.files import name_key

_LABEL = r"(?:Outputs?|OUTPUTS?)(?: (?i:files?))?(?:\(s\))?"
_MARK = re.compile(
    rf"#+[ \t]*\**(?i:{_LABEL})\**[ \t]*(?:[:：]\**|$)|^[ \t]*\**(?i:{_LABEL})\**[:：]\**|\b{_LABEL}\**[:：]\**",
    re.MULTILINE,
)
_EXTENSIONS = "docx?|xlsx?|xlsm|pptx?|pdf|md|txt|csv|tsv|json|eml|html?|rtf|odt|xml|ya?ml|png|zip"
_KNOWN = rf"\.(?i:{_EXTENSIONS})(?![A-Za-z0-9]|\.\w)"
_QUOTED = (
    r"`(?P<ticked>[^`\n]{1,250}\.[A-Za-z][A-Za-z0-9]{0,7})`"
    rf"|[\"“](?P<quoted>[^\"“”\n]{{1,250}}?{_KNOWN})[\"”]"
)
_WORD = r"[^\s`*\"“”,;:，、；：（）]"
# A bare name has spaces only between capitalised words: "Closing Memo.docx", not "Save as memo.docx".
_BARE = rf"(?P<bare>(?:[A-Z0-9][\w&-]{{0,40}} ){{1,8}}[A-Z0-9]{_WORD}{{0,99}}?{_KNOWN}|(?!\(){_WORD}{{1,250}}?{_KNOWN})"
_NAME = re.compile(rf"\**(?:{_QUOTED}|{_BARE})\**")
_ANYWHERE = re.compile(rf"{_QUOTED}|(?<![\w./-])(?P<bare>\w[\w./-]{{0,250}}{_KNOWN})")
_BULLET = re.compile(r"\s*(?:[-+•]\s*|\*\s+|\(?\d{1,2}[.)]\s+)?")
_AND = re.compile(r"\s*(?:\([^()]*\))?\s*(?:[,;，、；]\s*(?:and\s+)?|(?:and|&|和|及)\s*)(?:\(\d\)\s*)?")


def named_outputs(instructions: str, sources: Collection[str] = ()) -> tuple[str, ...]:
    """The names after the last "Output:" that has any. `sources` holds `name_key`s of the documents."""
    end = len(instructions)
    for mark in reversed(list(_MARK.finditer(instructions))):
        first, *rest = re.split(r"\n#+\s", instructions[mark.end() : end])[0].split("\n")
        # Prose may mention a source, as in "a markup of `draft.docx`".
        names = _leading(first) + _mentioned(first, sources, quoted_only=True)
        names += [name for line in rest for name in _leading(line)]
        names = names or _mentioned("\n".join([first, *rest]), sources, quoted_only=False)
        if names:
            return tuple(dict.fromkeys(names))
        end = mark.start()
    return ()


def _leading(line: str) -> list[str]:
    """The names that open a line, joined by commas or "and"."""
    names = []
    before = _BULLET.match(line)
    while before and (name := _NAME.match(line, before.end())):
        names.append(_text(name))
        before = _AND.match(line, name.end())
    return names


def _mentioned(text: str, sources: Collection[str], *, quoted_only: bool) -> list[str]:
    names = [_text(match) for match in _ANYWHERE.finditer(text) if not (quoted_only and match["bare"])]
    return [name for name in names if name_key(name).rpartition("/")[2] not in sources]


def _text(match: re.Match[str]) -> str:
    return (match["ticked"] or match["quoted"] or match["bare"]).strip()
