class PluginError(Exception):
    pass


class BadRange(PluginError):
    pass


class Cycle(PluginError):
    pass
