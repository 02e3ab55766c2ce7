# shellcheck shell=bash
# Makes what came from the machine's mirrors usable, and nameless, without the machine's settings.
shopt -s nullglob
cd || exit
rm -rf .bundle/cache .local/share/gem/specs
if [[ -d .m2 ]]; then
  find .m2 \( -name _remote.repositories -o -name '*.lastUpdated' -o -name resolver-status.properties \) -delete
fi

# Cargo files a crate under its registry's address. These are the names that crates.io has had.
current=index.crates.io-1949cf8c6b5b557f
older=index.crates.io-6f17d22bba15001f
registries=(.cargo/registry/index/*)
if [[ ${#registries[@]} == 1 && ${registries[0]} != */index.crates.io-* && -d ${registries[0]}/.cache ]]; then
  echo '{"dl":"https://static.crates.io/crates","api":"https://crates.io"}' >"${registries[0]}/config.json"
  for folder in .cargo/registry/*/"${registries[0]##*/}"; do
    mv "$folder" "${folder%/*}/$current" && ln -s "$current" "${folder%/*}/$older"
  done
fi
