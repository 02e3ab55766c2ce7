"""JUnit XML in every dialect. Runners write XML that no strict parser accepts, so this reads tag by tag."""

from __future__ import annotations

import re

from .result import Result

TOKEN = re.compile(
    r"""<!--.*?--> | <!\[CDATA\[(?P<data>.*?)\]\]> | <(?!!--|!\[)[?!][^>]*> | </(?P<end>[^>]*)>
    | <(?![!?/])(?P<start>(?:[^>"']|"[^"]*"|'[^']*')*)> | (?P<text>[^<]+)""",
    re.DOTALL | re.VERBOSE,
)
ATTRIBUTE = re.compile(r"""([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
REFERENCE = re.compile(r"&(?:#x([0-9a-fA-F]+)|#([0-9]+)|(\w+));|&")
ENTITIES = {"lt": "<", "gt": ">", "amp": "&", "apos": "'", "quot": '"'}


def read(report: str) -> list[Result]:
    reading = Reading()
    token = TOKEN.match(report)
    while token:
        if token["start"] is not None:
            pairs = reversed(ATTRIBUTE.findall(token["start"]))
            attributes = {key: unescaped(double or single) for key, double, single in pairs}
            reading.open(local_name(token["start"]), attributes)
            if token["start"].endswith("/"):
                reading.close(local_name(token["start"]))
        elif token["end"] is not None:
            reading.close(local_name(token["end"]))
        else:
            reading.say(token["data"] or unescaped(token["text"] or ""))
        token = TOKEN.match(report, token.end())
    reading.abandon_case()
    return reading.results


class Reading:
    def __init__(self) -> None:
        self.results: list[Result] = []
        self.suites: list[str] = []
        self.case: Result | None = None
        self.in_message = False

    def open(self, name: str, attributes: dict[str, str]) -> None:
        if name == "testsuite":
            self.suites.append(attributes.get("name", ""))
        elif name == "testcase":
            self.abandon_case()
            self.case = Result(self.id(attributes.get("classname"), attributes.get("name")), status_of(attributes))
        elif name in ("failure", "error", "skipped") and self.case:
            is_skip = name == "skipped" and self.case.status != "failed"
            self.case, self.in_message = self.case._replace(status="skipped" if is_skip else "failed"), True
            self.say(attributes.get("message", "") + "\n")
        elif name in ("failure", "error"):
            self.results.append(Result(self.id(None, None), "failed", attributes.get("message", "")))

    def close(self, name: str) -> None:
        if name == "testsuite":
            del self.suites[-1:]
        elif name != "testcase":
            self.in_message = False
        elif self.case:
            self.results.append(self.case)
            self.case = None

    def say(self, text: str) -> None:
        if self.in_message and self.case:
            self.case = self.case._replace(message=self.case.message + text)

    def abandon_case(self) -> None:
        if self.case:
            self.results.append(Result(self.case.id, "failed", "the report is damaged inside this test"))
        self.case = None

    def id(self, owner: str | None, name: str | None) -> str:
        """Suite names count only where the class says nothing. Node's runner gives every test the class `test`."""
        parts = self.suites if not owner or owner == "test" else [] if owner == name else [owner]
        return "::".join(part.strip() for part in [*parts, name or ""] if part.strip())


def status_of(attributes: dict[str, str]) -> str:
    word = attributes.get("status", "").lower()
    if "failure" in attributes or word in ("fail", "failed", "failure", "error"):
        return "failed"
    return "skipped" if word in ("skipped", "notrun", "disabled", "pending") else "passed"


def local_name(tag: str) -> str:
    return re.split(r"[\s/]", tag, maxsplit=1)[0].split(":", 1)[-1]


def unescaped(text: str) -> str:
    def letter(found: re.Match[str]) -> str:
        hexadecimal, decimal, name = found.groups()
        return chr(int(hexadecimal, 16) if hexadecimal else int(decimal)) if hexadecimal or decimal else ENTITIES[name]

    try:
        return REFERENCE.sub(letter, text)
    except (KeyError, ValueError, OverflowError):
        return text
