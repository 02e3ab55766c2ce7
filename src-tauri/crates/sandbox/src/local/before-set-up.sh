# shellcheck shell=bash
# Gives the machine's toolchains what their official images have. `layer.py` is on standard input.
if command -v python3; then
  program=$(cat)
  # The workspace may pin a version that this machine lacks.
  python3 -I -c "$program" "$VIRTUAL_ENV" "$USER_BASE" || (cd / && python3 -I -c "$program" "$VIRTUAL_ENV" "$USER_BASE")
fi

# Debian's Ruby comes with Bundler, but not under its name.
if command -v ruby && ! command -v bundle; then
  mkdir -p ~/.local/bin
  printf '#!/usr/bin/env ruby\nload Gem.activate_bin_path("bundler", "bundle")\n' >~/.local/bin/bundle
  chmod +x ~/.local/bin/bundle
fi
