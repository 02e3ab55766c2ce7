import importlib
import pkgutil
import sqlite3

from depot.db import migrations


def migrate(db: sqlite3.Connection) -> None:
    """Runs, in order of name, each migration that this database has not had."""
    db.execute("CREATE TABLE IF NOT EXISTS applied (name TEXT PRIMARY KEY)")
    applied = {name for (name,) in db.execute("SELECT name FROM applied")}
    for name in sorted(module.name for module in pkgutil.iter_modules(migrations.__path__)):
        if name not in applied:
            importlib.import_module(f"{migrations.__name__}.{name}").up(db)
            db.execute("INSERT INTO applied VALUES (?)", (name,))
