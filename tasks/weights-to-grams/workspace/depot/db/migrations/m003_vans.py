import sqlite3


def up(db: sqlite3.Connection) -> None:
    db.execute("CREATE TABLE IF NOT EXISTS vans (plate TEXT PRIMARY KEY, payload INTEGER NOT NULL)")
    db.execute(
        """CREATE TABLE IF NOT EXISTS loads (
            parcel INTEGER PRIMARY KEY REFERENCES parcels,
            van TEXT NOT NULL REFERENCES vans
        )"""
    )
