from plughost.boot.order import in_load_order
from plughost.compat import satisfies
from plughost.manifest import Manifest
from plughost.registry.shelf import Shelf


def plan(shelf: Shelf, enabled: list[str], host_version: str) -> list[Manifest]:
    """The plugins to load, in order."""
    chosen = [plugin for name in enabled if (plugin := shelf.newest(name, host_version))]
    loaded: dict[str, Manifest] = {}
    for plugin in in_load_order(chosen):
        if all(name in loaded and satisfies(loaded[name].version, wanted) for name, wanted in plugin.needs.items()):
            loaded[plugin.name] = plugin
    return list(loaded.values())
