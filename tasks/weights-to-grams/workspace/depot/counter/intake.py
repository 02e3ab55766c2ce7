import sqlite3

from depot.counter.pricing import price_of


def accept(db: sqlite3.Connection, postcode: str, weight: int) -> tuple[int, int]:
    """Records a parcel, and returns its number and its price in cents."""
    if weight <= 0:
        raise ValueError("the scale shows nothing")
    cents = price_of(db, weight)
    inserted = db.execute("INSERT INTO parcels (postcode, weight) VALUES (?, ?)", (postcode.upper(), weight))
    return int(inserted.lastrowid or 0), cents
