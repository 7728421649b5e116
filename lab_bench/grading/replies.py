"""The forms in which graders reply. In each, the reasoning comes before the decision."""

from functools import cache
from typing import Annotated, Any, Literal, TypeVar

from inspect_ai.model import ResponseSchema
from inspect_ai.util import JSONSchema
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from lab_bench.grading.model import Category, Severity
from lab_bench.records import Record, field_errors

Reply = TypeVar("Reply", bound=BaseModel)

_Lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Quote = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]


class UnusableError(Exception):
    """A reply that decides nothing. The message tells the grader what to mend."""


class PassFail(Record):
    quote: Quote = ""
    reasoning: str
    verdict: Annotated[Literal["pass", "fail"], _Lower]

    @property
    def level(self) -> int:
        return int(self.verdict == "pass")


class Levelled(Record):
    quote: Quote = ""
    reasoning: str
    level: int


class _OnCriterion(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    criterion: str


class NamedPassFail(PassFail, _OnCriterion):
    pass


class NamedLevelled(Levelled, _OnCriterion):
    pass


class SeveralPassFail(Record):
    verdicts: list[NamedPassFail]


class SeveralLevelled(Record):
    verdicts: list[NamedLevelled]


class Listed(Record):
    file: Quote = ""
    quote: str
    source_file: Quote = ""
    source_quote: Quote = ""
    reasoning: str
    category: Annotated[Category, _Lower]
    severity: Annotated[Severity, _Lower]


class Decision(Record):
    flag: int
    source_file: Quote = ""
    source_quote: Quote = ""
    reasoning: str
    decision: Annotated[Literal["uphold", "dismiss", "merge"], _Lower]
    merge_into: int | None = None
    severity: Annotated[Severity | None, _Lower] = None


class FlagList(Record):
    flags: list[Listed]


class Recheck(Record):
    decisions: list[Decision]


class EitherStage(Recheck, FlagList):
    """One schema for both stages of the audit, where a change of schema would miss the provider's cache."""


def parse(text: str, form: type[Reply]) -> Reply:
    """The one JSON object in a reply. A code fence or a sentence may stand around it."""
    start, end = text.find("{"), text.rfind("}")
    if not 0 <= start < end:
        raise UnusableError("it holds no JSON object")
    try:
        return form.model_validate_json(text[start : end + 1])
    except ValidationError as error:
        raise UnusableError("; ".join(field_errors(error)[:3])) from error


@cache
def response_schema(form: type[BaseModel]) -> ResponseSchema:
    """The form as every provider's strict mode takes it: no references, and every field required."""
    schema = form.model_json_schema()

    def strict(node: dict[str, Any]) -> JSONSchema:
        if "$ref" in node:
            return strict(schema["$defs"][node["$ref"].rpartition("/")[2]])
        if "anyOf" in node:
            options = [strict(option) for option in node["anyOf"]]
            # A choice is always asked for, though a reply may get by without it.
            return options[0] if options[0].enum else JSONSchema(anyOf=options)
        if node["type"] == "object":
            fields = {name: strict(field) for name, field in node["properties"].items()}
            return JSONSchema(
                type="object", properties=fields, required=list(fields), additionalProperties=False
            )
        items = strict(node["items"]) if "items" in node else None
        return JSONSchema(type=node["type"], enum=node.get("enum"), items=items)

    return ResponseSchema(name=form.__name__, json_schema=strict(schema), strict=True)
