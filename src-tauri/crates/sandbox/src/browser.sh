#!/usr/bin/env bash
# A headless Chromium that makes no traffic of its own. The sandbox around it stands in for Chromium's own.
for name in chromium chromium-browser google-chrome google-chrome-stable; do
  if command -v "$name" >/dev/null; then
    exec "$name" --headless --no-sandbox --disable-gpu --disable-dev-shm-usage --disable-quic --no-first-run \
      --disable-background-networking --disable-component-update --disable-sync "$@"
  fi
done
echo "no Chromium is installed" >&2
exit 127
