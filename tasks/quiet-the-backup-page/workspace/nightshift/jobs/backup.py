from datetime import date

from nightshift import catalogue
from nightshift.alerts import Pager
from nightshift.catalogue import Copy
from nightshift.config import Dump
from nightshift.jobs.retention import thin_out
from nightshift.jobs.verify import matches
from nightshift.storage.folder import FolderStore, StoreError
from nightshift.storage.transfer import upload


def back_up(dump: Dump, store: FolderStore, pager: Pager, today: date) -> None:
    if not dump.path.exists():
        pager.page(dump.name, "dump missing")
        return
    key = f"{dump.name}/{today}.dump"
    try:
        upload(store, dump.path, key)
    except StoreError:
        pager.page(dump.name, "upload failed")
        return

    verified = matches(store, dump.path, key)
    if not verified:
        pager.page(dump.name, "checksum mismatch")
    earlier = [copy for copy in catalogue.copies_of(store, dump.name) if copy.key != key]
    kept = thin_out(store, [*earlier, Copy(key, str(today), verified)], dump.keep)
    catalogue.save(store, dump.name, kept)
