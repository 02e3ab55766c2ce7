import contextlib
import itertools
import sqlite3
import tempfile
import unittest
from pathlib import Path

from depot.counter.labels import label
from depot.counter.pricing import price_of
from depot.db.connection import connect
from depot.db.migrations import m001_parcels, m002_rates, m003_vans
from depot.db.runner import migrate
from depot.start import open_depot

OUNCES = {"parcels": [1, 16, 81, 320], "rate_bands": [16, 80, 320], "vans": [4000]}
COLUMNS = {"parcels": "weight", "rate_bands": "up_to", "vans": "payload"}


class GramsTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(dir="/dev/shm")
        self.addCleanup(folder.cleanup)
        self.path = Path(folder.name) / "depot.db"
        with contextlib.closing(connect(self.path)) as db:
            db.execute("CREATE TABLE IF NOT EXISTS applied (name TEXT PRIMARY KEY)")
            for migration in (m001_parcels, m002_rates, m003_vans):
                migration.up(db)
                db.execute("INSERT INTO applied VALUES (?)", (migration.__name__.rpartition(".")[2],))
            db.executemany("INSERT INTO parcels VALUES (NULL, 'AB1', ?)", [(each,) for each in OUNCES["parcels"]])
            db.execute("INSERT INTO vans VALUES ('VAN 1', 4000)")

    def started(self) -> sqlite3.Connection:
        db = open_depot(self.path)
        self.addCleanup(db.close)
        return db

    def assert_in_grams(self, db: sqlite3.Connection) -> None:
        for table, column in COLUMNS.items():
            stored = [grams for (grams,) in db.execute(f"SELECT {column} FROM {table} ORDER BY 1")]
            for grams, ounces in zip(stored, OUNCES[table], strict=True):
                self.assertIsInstance(grams, int)
                self.assertAlmostEqual(grams, ounces * 28.349523125, delta=max(1, ounces / 1000))

    def test_every_stored_weight_is_converted_once(self) -> None:
        self.started()
        self.assert_in_grams(self.started())

    def test_no_parcel_changes_its_price(self) -> None:
        db = self.started()
        weights = [weight for (weight,) in db.execute("SELECT weight FROM parcels ORDER BY id")]
        self.assertEqual([price_of(db, weight) for weight in weights], [450, 450, 1650, 1650])

    def test_labels_show_grams(self) -> None:
        self.assertRegex(label(self.started(), 1), r"\b2[89] ?g$")

    def test_a_power_cut_at_any_step_does_no_harm(self) -> None:
        before = self.path.read_bytes()
        for last_step in itertools.count(step=5):
            self.path.write_bytes(before)
            finished = self.update_until(last_step)
            with contextlib.closing(open_depot(self.path)) as db:
                self.assert_in_grams(db)
            if finished:
                break

    def update_until(self, last_step: int) -> bool:
        """Updates on a connection that does nothing more after that many steps of SQLite's machine."""
        steps = itertools.count()
        with contextlib.closing(connect(self.path)) as db, contextlib.suppress(sqlite3.Error):
            db.set_progress_handler(lambda: next(steps) >= last_step, 1)
            migrate(db)
        return next(steps) <= last_step
