import sqlite3
from pathlib import Path

from depot.db.connection import connect
from depot.db.runner import migrate


def open_depot(path: Path) -> sqlite3.Connection:
    db = connect(path)
    migrate(db)
    return db
