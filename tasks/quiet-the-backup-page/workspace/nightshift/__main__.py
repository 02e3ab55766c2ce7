import argparse
import sys
from datetime import date
from pathlib import Path

from nightshift import config
from nightshift.alerts import Pager
from nightshift.jobs.backup import back_up
from nightshift.jobs.restore import restore
from nightshift.storage.folder import FolderStore


def main() -> int:
    parser = argparse.ArgumentParser(prog="nightshift")
    parser.add_argument("action", choices=["run", "restore"])
    parser.add_argument("settings", type=Path)
    parser.add_argument("rest", nargs="*")
    arguments = parser.parse_args()

    settings = config.load(arguments.settings)
    store = FolderStore(settings.root, settings.part_bytes)
    if arguments.action == "restore":
        name, target = arguments.rest
        restore(store, name, Path(target))
        return 0
    pager = Pager()
    for dump in settings.dumps:
        back_up(dump, store, pager, date.today())
    for page in pager.pages:
        print(f"PAGE {page}", file=sys.stderr)
    return 1 if pager.pages else 0


sys.exit(main())
