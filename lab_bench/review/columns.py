"""The workbook's columns, in order. An import finds them by these headings."""

from enum import StrEnum


class Column(StrEnum):
    ORDER = "Order"
    WHY = "Why it is here"
    QUESTION = "Question"
    PASSAGES = "Passages"
    GRADERS = "What the graders said"
    RULING = "Ruling"
    REASON = "Reason"
    REVIEWER = "Reviewer"
    EFFECT = "Effect on the score"
    EARLIER = "Earlier rulings"
    SAMPLE = "Random sample"
    TASK = "Task"
    ITEM = "Item"
    MODEL = "Model"
    PAGE = "Page in the report"
    ID = "ID"
