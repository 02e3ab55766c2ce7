from nightshift.catalogue import Copy
from nightshift.storage.folder import FolderStore


def thin_out(store: FolderStore, copies: list[Copy], keep: int) -> list[Copy]:
    """Deletes everything older than the newest `keep` verified copies, and returns the rest."""
    verified = [copy for copy in copies if copy.verified]
    if len(verified) <= keep:
        return copies
    oldest_kept = verified[-keep].day
    for copy in copies:
        if copy.day < oldest_kept:
            store.delete(copy.key)
    return [copy for copy in copies if copy.day >= oldest_kept]
