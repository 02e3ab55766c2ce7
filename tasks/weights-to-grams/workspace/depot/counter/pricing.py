import sqlite3


class TooHeavy(Exception):
    pass


def price_of(db: sqlite3.Connection, weight: int) -> int:
    band = db.execute("SELECT cents FROM rate_bands WHERE up_to >= ? ORDER BY up_to", (weight,)).fetchone()
    if band is None:
        raise TooHeavy
    return int(band["cents"])
