# shellcheck shell=bash
# Gives the machine's toolchains what their official images have, and prints the folders that hold their packages.
# `layer.py` is on standard input.
shopt -s extglob
has() { command -v "$1" >/dev/null; }

if has python3; then
  program=$(cat)
  # The workspace may pin a version that this machine lacks.
  python3 -I -c "$program" "$VIRTUAL_ENV" "$USER_BASE" || (cd / && python3 -I -c "$program" "$VIRTUAL_ENV" "$USER_BASE")
fi

if has node; then
  node=$(readlink -f "$(command -v node)")
  echo "${node%/bin/*}/lib/node_modules"
fi

if has ruby && compgen -G '@(Gemfile|*.gemspec|lib/*.rb)' >/dev/null; then
  ruby -e 'puts Gem.path.map { |folder| File.join(folder, "gems") }'
fi

# Debian's Ruby comes with Bundler, but not under its name.
if has ruby && ! has bundle; then
  mkdir -p ~/.local/bin
  printf '#!/usr/bin/env ruby\nload Gem.activate_bin_path("bundler", "bundle")\n' >~/.local/bin/bundle
  chmod +x ~/.local/bin/bundle
fi
