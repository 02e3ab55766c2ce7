#!/bin/sh
# Adds what the verifier needs to any image: Python and, given a version, Reward Kit.
set -eu

install() {
  if command -v apt-get >/dev/null; then
    apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
  elif command -v apk >/dev/null; then
    apk add --no-cache "$@"
  else
    "$(command -v dnf || command -v microdnf || echo yum)" install -y "$@"
  fi
}

python3 -c 'import json, sys; sys.exit(sys.version_info < (3, 8))' 2>/dev/null || install python3

if [ $# -gt 0 ] && ! command -v rewardkit >/dev/null; then
  # Reward Kit needs Python 3.12, which uv fetches if the image has an older one. The task's packages are left alone.
  python3 -m pip --version >/dev/null 2>&1 || install python3-pip || install py3-pip
  python3 -m pip install --quiet --target /opt/taskwright/uv uv
  UV_TOOL_DIR=/opt/taskwright/tools UV_TOOL_BIN_DIR=/usr/local/bin UV_PYTHON_INSTALL_DIR=/opt/taskwright/python \
    /opt/taskwright/uv/bin/uv tool install --no-cache --python '>=3.12' "harbor-rewardkit==$1"
fi
