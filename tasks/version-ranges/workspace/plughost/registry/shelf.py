from plughost.compat import satisfies
from plughost.manifest import Manifest


class Shelf:
    """The releases on the appliance's disk. The registry lists them oldest first."""

    def __init__(self, releases: list[Manifest]) -> None:
        self.releases = releases

    def newest(self, name: str, host_version: str) -> Manifest | None:
        fitting = [each for each in self.releases if each.name == name and satisfies(host_version, each.host)]
        return fitting[-1] if fitting else None
