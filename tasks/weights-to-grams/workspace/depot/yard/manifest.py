import sqlite3


def stops(db: sqlite3.Connection, plate: str) -> list[tuple[str, int]]:
    """Each postcode on a van's round, with its number of parcels."""
    query = "SELECT postcode, COUNT(*) FROM parcels JOIN loads ON parcel = id WHERE van = ? GROUP BY 1 ORDER BY 1"
    return [(postcode, count) for postcode, count in db.execute(query, (plate,))]
