from configparser import ConfigParser
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Dump:
    name: str
    path: Path
    keep: int


@dataclass(frozen=True)
class Settings:
    root: Path
    part_bytes: int
    dumps: list[Dump]


def load(path: Path) -> Settings:
    parser = ConfigParser()
    parser.read_string(path.read_text())
    dumps = [
        Dump(title.removeprefix("dump "), Path(section["path"]), int(section["keep"]))
        for title, section in parser.items()
        if title.startswith("dump ")
    ]
    return Settings(Path(parser["store"]["root"]), int(parser["store"]["part_bytes"]), dumps)
