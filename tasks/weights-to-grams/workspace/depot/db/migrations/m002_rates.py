import sqlite3


def up(db: sqlite3.Connection) -> None:
    db.execute("CREATE TABLE IF NOT EXISTS rate_bands (up_to INTEGER NOT NULL, cents INTEGER PRIMARY KEY)")
    db.execute("INSERT OR IGNORE INTO rate_bands VALUES (16, 450), (80, 890), (320, 1650)")
