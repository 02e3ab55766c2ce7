import sqlite3


class Overloaded(Exception):
    pass


def register(db: sqlite3.Connection, plate: str, payload: int) -> None:
    db.execute("INSERT INTO vans VALUES (?, ?)", (plate, payload))


def room_in(db: sqlite3.Connection, plate: str) -> int:
    query = """
        SELECT payload - (SELECT TOTAL(weight) FROM parcels JOIN loads ON parcel = id WHERE van = plate)
        FROM vans WHERE plate = ?"""
    return int(db.execute(query, (plate,)).fetchone()[0])


def load(db: sqlite3.Connection, plate: str, number: int) -> None:
    (weight,) = db.execute("SELECT weight FROM parcels WHERE id = ?", (number,)).fetchone()
    if weight > room_in(db, plate):
        raise Overloaded(plate)
    db.execute("INSERT INTO loads VALUES (?, ?)", (number, plate))
