"""The part of JSON Schema that describes data."""

from __future__ import annotations

import json
import math
import operator
import re
from typing import Any, Callable, Iterable, NamedTuple

NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
BOUNDS: dict[str, Callable[[float, float], bool]] = {
    **dict.fromkeys(["minimum", "minLength", "minItems"], operator.ge),
    **dict.fromkeys(["maximum", "maxLength", "maxItems"], operator.le),
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
}


def is_number(value: Any) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool)


def spelt(value: Any) -> str:
    """Tells apart what Python holds equal, such as 1 and true."""
    return json.dumps(value, sort_keys=True)


def first(faults: Iterable[str | None]) -> str | None:
    return next(filter(None, faults), None)


class Reading(NamedTuple):
    """In a CSV file every cell is text, which stands for whatever it spells."""

    is_csv: bool

    def number(self, value: Any) -> float | None:
        is_spelt = self.is_csv and isinstance(value, str) and NUMBER.fullmatch(value.strip())
        return float(value) if (is_number(value) or is_spelt) and math.isfinite(float(value)) else None

    def equals(self, value: Any, wanted: Any) -> bool:
        if is_number(wanted):
            return self.number(value) == float(wanted)
        if self.is_csv and isinstance(value, str) and isinstance(wanted, bool):
            return value.lower() == spelt(wanted)
        return spelt(value) == spelt(wanted)

    def violation(self, value: Any, schema: Any, place: str) -> str | None:
        if not isinstance(schema, dict):
            return f"{place} is not allowed" if schema is False else None
        for keyword, rule in schema.items():
            if not self.meets(value, keyword, rule):
                return f"{place} does not meet `{keyword}: {spelt(rule)}`"
        if isinstance(value, list):
            return first(self.violation(item, schema.get("items"), f"{place}[{n}]") for n, item in enumerate(value))
        if isinstance(value, dict):
            named, others = schema.get("properties", {}), schema.get("additionalProperties")
            return first(self.violation(value[key], named.get(key, others), f"{place}.{key}") for key in value)
        return None

    def meets(self, value: Any, keyword: str, rule: Any) -> bool:
        rules = rule if isinstance(rule, list) else [rule]
        if keyword in BOUNDS:
            measure = self.measure(value, keyword)
            return measure is None or not is_number(rule) or BOUNDS[keyword](measure, rule)
        if keyword in ("allOf", "anyOf", "oneOf", "not"):
            met = sum(self.violation(value, schema, "") is None for schema in rules)
            return {"allOf": met == len(rules), "anyOf": met > 0, "oneOf": met == 1, "not": met == 0}[keyword]
        if keyword == "type":
            return any(self.is_a(value, name) for name in rules if isinstance(name, str))
        if keyword in ("enum", "const"):
            return any(self.equals(value, option) for option in (rules if keyword == "enum" else [rule]))
        if keyword == "required" and isinstance(value, dict):
            return all(key in value for key in rules if isinstance(key, str))
        if keyword == "pattern" and isinstance(value, str):
            return bool(re.search(rule, value))
        if keyword == "uniqueItems" and isinstance(value, list) and rule is True:
            return len(set(map(spelt, value))) == len(value)
        return True

    def measure(self, value: Any, keyword: str) -> float | None:
        if keyword.endswith(("Length", "Items")):
            is_measured = isinstance(value, str) if keyword.endswith("Length") else isinstance(value, list)
            return len(value) if is_measured else None
        return self.number(value)

    def is_a(self, value: Any, name: str) -> bool:
        number = self.number(value)
        kinds = {
            "object": isinstance(value, dict),
            "array": isinstance(value, list),
            "string": isinstance(value, str),
            "number": number is not None,
            "integer": number is not None and number.is_integer(),
            "boolean": self.equals(value, True) or self.equals(value, False),
            "null": value is None or (self.is_csv and value == ""),
        }
        return kinds.get(name, False)
