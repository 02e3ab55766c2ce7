import sqlite3


def up(db: sqlite3.Connection) -> None:
    db.execute(
        """CREATE TABLE IF NOT EXISTS parcels (
            id INTEGER PRIMARY KEY,
            postcode TEXT NOT NULL,
            weight INTEGER NOT NULL  -- ounces
        )"""
    )
