import csv
import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

DATA = Path(__file__).parent.parent / "data"


@dataclass(frozen=True)
class User:
    id: int
    email: str
    signed_up: datetime
    variant: str


@dataclass(frozen=True)
class Event:
    user: int
    at: datetime
    name: str
    source: str


def taken_at() -> datetime:
    return datetime.fromisoformat(json.loads((DATA / "extract.json").read_text())["taken_at"])


def users() -> list[User]:
    return [
        User(int(row["id"]), row["email"], datetime.fromisoformat(row["signed_up"]), row["variant"])
        for row in _rows("users.csv")
    ]


def events() -> list[Event]:
    return [
        Event(int(row["user"]), datetime.fromisoformat(row["at"]), row["name"], row["source"])
        for row in _rows("events.csv")
    ]


def _rows(name: str) -> list[dict[str, str]]:
    with (DATA / name).open(newline="") as file:
        return list(csv.DictReader(file))
