import json
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Manifest:
    name: str
    version: str
    host: str = "*"
    needs: dict[str, str] = field(default_factory=dict)


def parse(text: str) -> Manifest:
    return Manifest(**json.loads(text))
