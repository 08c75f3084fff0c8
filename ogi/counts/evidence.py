"""What a column looks like, from its heading and its values. Hints rest on this alone."""

import re
from collections.abc import Iterable

from ogi.counts.numerals import is_numeric
from ogi.counts.refusal import Hint
from ogi.counts.sheet import Column, folded

_PERSON = r"(user|visitor|customer|client|session|member|person|patient|participant|cookie)"
_PERSON_ID = re.compile(rf"{_PERSON} ?(id|no|number)?|u?u?id")
_TIME = r".*\d:\d\d.*|\d+[/.-]\d+[/.-]\d+|\d+[ -][a-z]{3}([ -]\d+)?"
_YES_OR_NO = r"[01]([.,]0+)?|true|false|yes|no|y|n|t|f|"

_COSTS = "spen[dt]|costs?|price|budget|bid|cp[acm]"
_EARNINGS = "revenue|sales|amount|value|profit"
# Words that may stand anywhere in a heading.
_WORDS = {
    "ids": "ids?|index|unnamed|rank|position|zip",
    "times": "times?|timestamp|date|day|hour|week|month|year|at|duration|seconds?|secs?|ms|latency",
    "money": f"usd|eur|gbp|{_COSTS}|{_EARNINGS}",
    "rates": "rate|ratio|share|percent|pct|ctr|cvr|per|avg|average|mean|median|sd|std|variance",
    "arm": (
        "arms?|variants?|variations?|versions?|treatments?|conditions?|groups?|buckets?|cells?"
        "|creatives?|ads?|headlines?|subject|campaigns?|designs?|options?|items?|offers?|banners?"
    ),
    "trials": (
        "impressions?|impr|imps|visitors|visits|views|pageviews|sessions|users|trials|recipients"
        "|sent|sends|delivered|tested|seen|shown|exposed|participants|games|plays|attempts|count|n"
    ),
    "successes": (
        r"click(s|ed)?|conv\w*|purchas\w+|orders|bought|signups?|wins|won|success\w*|pos|positives?"
        "|events|leads|installs|open(s|ed)|improved|cured|recovered|retained|retention|sum|outcome"
    ),
    "value": rf"^(?!.*({_COSTS})).*\b({_EARNINGS})",
}
_ROLE_LIKE = {"n": "trials", "exposure": "trials", "events": "successes", "orders": "successes"}


def is_id(column: Column) -> bool:
    """Tell whether the column's heading says that it identifies a person or a visit."""
    return bool(_PERSON_ID.fullmatch(folded(column.heading)))


def says(column: Column, topic: str) -> bool:
    """Tell whether a word of the heading, which may be in camel case, is about this topic."""
    words = folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.heading))
    return bool(re.search(rf"\b({_WORDS[topic]})\b", words))


def looks_like(column: Column) -> str:
    """Return "empty", "ids", "times", "money", "rates", "yes or no", "numbers" or "text"."""
    if column.matches(r"[-–— ]*").all():
        return "empty"
    top = Column("", column.cells.filter(column.filled())[:100])
    if 2 * top.matches(_TIME).sum() > len(top.cells):
        return "times"
    if is_id(column) or says(column, "ids"):
        return "ids"
    if not is_numeric(top):
        return "times" if says(column, "times") else "text"
    if says(column, "money") or top.matches(".*[$€£¥₹].*").any():
        return "money"
    if says(column, "rates") or "%" in column.heading or top.matches(".*%").any():
        return "rates"
    if says(column, "times"):
        return "times"
    return "yes or no" if column.matches(_YES_OR_NO).all() else "numbers"


def hints_to_name(role: str, headings: Iterable[str]) -> list[Hint]:
    return [{f"{role}_column": heading} for heading in headings]


def hints_for(role: str, columns: list[Column]) -> list[Hint]:
    """Return hints that give the role to the columns whose heading and values both suit it.

    A heading that says nothing will do only for the one column of text, or of yes and no.
    """
    topic = _ROLE_LIKE.get(role, role)
    suitable, by_values_alone = {
        "arm": ({"text", "ids", "numbers", "yes or no"}, "text"),
        "trials": ({"numbers"}, None),
        "successes": ({"numbers", "yes or no"}, "yes or no"),
        "value": ({"money"}, None),
    }[topic]
    kinds = [
        (column, looks_like(column))
        for column in columns
        if column.heading and (topic != "arm" or _may_name_arms(column))
    ]
    named = [column.heading for column, kind in kinds if kind in suitable and says(column, topic)]
    unnamed = [column.heading for column, kind in kinds if kind == by_values_alone]
    return hints_to_name(role, named or (unnamed if len(unnamed) == 1 else []))


def _may_name_arms(column: Column) -> bool:
    is_count = is_numeric(column) and (says(column, "trials") or says(column, "successes"))
    return not is_count and len(column.cells.unique()) >= min(2, len(column.cells))
