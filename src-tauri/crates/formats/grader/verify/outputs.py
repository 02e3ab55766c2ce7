"""Reports and data files, checked by shape and by value."""

from __future__ import annotations

import csv
import io
import json
from pathlib import Path
from typing import Any, NoReturn

from .reports import Result, result_of
from .schema import Reading, first, is_number, spelt


def check(output: dict[str, Any], workspace: Path) -> Result:
    return result_of(f"output {output['path']}", fault(output, workspace / output["path"]))


def fault(output: dict[str, Any], file: Path) -> str | None:
    if not file.is_file():
        return "the file is missing"
    if output["schema"] is None and output["expect"] is None:
        return None
    extension = file.name.rsplit(".", 1)[-1].lower()
    try:
        value = parse(file.read_bytes().decode(errors="replace").lstrip("\ufeff"), extension)
    except (ValueError, csv.Error, RecursionError) as error:
        return f"the file cannot be read: {error}"
    reading = Reading(is_csv=extension in ("csv", "tsv"))
    violation = reading.violation(value, output["schema"], "$")
    if violation or output["expect"] is None:
        return violation
    return difference(value, output["expect"], "$", output, reading)


def parse(content: str, extension: str) -> Any:
    if extension in ("csv", "tsv"):
        csv.field_size_limit(len(content) + 1)
        table = csv.reader(io.StringIO(content, newline=""), delimiter="," if extension == "csv" else "\t")
        names, *rows = list(filter(None, table)) or [[]]
        if any(len(row) != len(names) for row in rows):
            raise ValueError("its rows differ in length")
        return [dict(zip(names, row)) for row in rows]
    decoder = json.JSONDecoder(parse_constant=refuse_constant)
    if extension not in ("jsonl", "ndjson"):
        return decoder.decode(content)
    values, place = [], 0
    while place < len(content):
        if content[place].isspace():
            place += 1
        else:
            value, place = decoder.raw_decode(content, place)
            values.append(value)
    return values


def refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def difference(value: Any, wanted: Any, place: str, output: dict[str, Any], reading: Reading) -> str | None:
    def within(key: Any, inner: str) -> str | None:
        return difference(value[key], wanted[key], place + inner, output, reading)

    if isinstance(value, dict) and isinstance(wanted, dict):
        return first(within(key, f".{key}") if key in value else f"{place}.{key} is missing" for key in wanted)
    if isinstance(value, list) and isinstance(wanted, list):
        if len(value) != len(wanted):
            return f"{place} has {len(value)} items, not {len(wanted)}"
        return first(within(index, f"[{index}]") for index in range(len(value)))
    number = reading.number(value)
    if number is not None and is_number(wanted):
        allowed = max(output["tolerance"] or 0, (output["relative_tolerance"] or 0) * abs(wanted))
        # 1.01 is within 0.01 of 1, whatever binary fractions say.
        if abs(number - wanted) <= allowed * (1 + 1e-9):
            return None
    return None if reading.equals(value, wanted) else f"{place} is {spelt(value)}, not {spelt(wanted)}"
