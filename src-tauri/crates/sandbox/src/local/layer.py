"""Makes the virtual environment that stands between a task and the user's Python.

It sees every package that Python has, and takes whatever set-up installs. Prints the folders of those packages.
"""

import os
import site
import sys
import sysconfig
import venv
from importlib import metadata, util
from pathlib import Path

LAUNCHER = """#!{python}
import sys
from {module} import {name}
if __name__ == "__main__":
    sys.exit({function}())
"""


def main(layer: Path, user_base: str) -> None:
    places = {"base": str(layer), "platbase": str(layer), "userbase": user_base}
    user_packages = sysconfig.get_path("purelib", "posix_user", dict(places))
    in_venv = sys.prefix != sys.base_prefix
    outer = site.getsitepackages() if in_venv else [user_packages]
    outer = [folder for folder in outer if os.path.isdir(folder)]
    sys.path[:0] = outer
    print(*outer, *site.getsitepackages([sys.base_prefix]), sep="\n")

    can_add_pip = not util.find_spec("pip") and util.find_spec("ensurepip") is not None
    venv.create(layer, system_site_packages=True, symlinks=True, with_pip=can_add_pip)
    packages = Path(sysconfig.get_path("purelib", "posix_prefix", dict(places)))
    # Last in order of name, so that what set-up installs comes first.
    (packages / "zz-outer.pth").write_text("".join(f"import site; site.addsitedir({folder!r})\n" for folder in outer))

    # The user's own `pytest` or `pip` would start the user's Python, which sees nothing that set-up installed.
    for distribution in metadata.distributions():
        for entry in distribution.entry_points:
            if entry.group == "console_scripts":
                add_launcher(layer / "bin", entry.name, entry.value)
    if util.find_spec("pip"):
        for name in ("pip", "pip3"):
            add_launcher(layer / "bin", name, "pip._internal.cli.main:main")


def add_launcher(folder: Path, program: str, target: str) -> None:
    module, _, function = (part.strip() for part in target.split("[")[0].partition(":"))
    launcher = folder / program
    if function and not launcher.exists():
        name = function.split(".")[0]
        launcher.write_text(LAUNCHER.format(python=folder / "python", module=module, name=name, function=function))
        launcher.chmod(0o755)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
