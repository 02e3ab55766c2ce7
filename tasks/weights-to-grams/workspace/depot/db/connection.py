import sqlite3
from pathlib import Path


def connect(path: Path) -> sqlite3.Connection:
    # Every statement is saved at once, so that a parcel is never lost with an open transaction.
    db = sqlite3.connect(path, isolation_level=None)
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA foreign_keys = ON")
    return db
