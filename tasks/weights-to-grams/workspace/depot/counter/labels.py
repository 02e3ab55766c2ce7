import sqlite3


def label(db: sqlite3.Connection, number: int) -> str:
    parcel = db.execute("SELECT * FROM parcels WHERE id = ?", (number,)).fetchone()
    return f"#{number:06} {parcel['postcode']} {parcel['weight']} oz"
