import subprocess

from plughost.errors import BadRange

HELPER = "/opt/appliance/js/check-range.js"


def satisfies(version: str, wanted: str) -> bool:
    """Whether `version` is in the range. The helper exits 0 for yes, 3 for no and 4 for a bad range."""
    status = subprocess.run(["/opt/appliance/bin/node", HELPER, version, wanted], check=False).returncode
    if status == 4:
        raise BadRange(wanted)
    return status == 0
