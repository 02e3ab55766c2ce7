from graphlib import CycleError, TopologicalSorter

from plughost.errors import Cycle
from plughost.manifest import Manifest


def in_load_order(plugins: list[Manifest]) -> list[Manifest]:
    by_name = {plugin.name: plugin for plugin in plugins}
    try:
        names = list(TopologicalSorter({plugin.name: plugin.needs for plugin in plugins}).static_order())
    except CycleError as error:
        raise Cycle(" -> ".join(error.args[1])) from error
    return [by_name[name] for name in names if name in by_name]
