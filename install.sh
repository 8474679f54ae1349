#!/bin/sh
# Installs a released crosslore and its manual page, if the archive has its published checksum.
#
#   sh install.sh [RELEASE]     RELEASE is the address, or the folder, of a release's files
#   PREFIX=/usr/local sh ...    where to put bin/ and share/man/ [default: ~/.local]
set -eu

# The release workflow writes its own address here.
published=

fail() {
  echo "install.sh: $*" >&2
  exit 1
}

fetch() {
  case $release in
    *://*) curl --fail --silent --show-error --location --proto-redir =https --output "$stage/$1" "$release/$1" ||
      fail "could not get $release/$1; check the address, and that curl is installed" ;;
    -*) fail "usage: [PREFIX=FOLDER] sh install.sh [the address, or the folder, of a release's files]" ;;
    *) cp "$release/$1" "$stage/$1" || fail "could not get $release/$1; check the folder" ;;
  esac
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi
}

# In a function, so that a download of this script that is cut short runs nothing.
main() {
  release=${1:-$published}
  release=${release%/}
  prefix=${PREFIX:-$HOME/.local}
  [ -n "$release" ] || fail "this copy names no release; give the address of one, or run \`cargo install --locked --path .\`"
  case $(uname -sm) in
    'Linux x86_64') target=x86_64-linux ;;
    'Linux aarch64') target=aarch64-linux ;;
    'Darwin x86_64') target=x86_64-macos ;;
    'Darwin arm64') target=aarch64-macos ;;
    *) fail "it installs no binary on $(uname -sm); on Windows unpack the release's archive, and elsewhere use cargo" ;;
  esac
  archive=crosslore-$target.tar.gz
  stage=$(mktemp -d)
  trap 'rm -rf "$stage"' EXIT

  fetch "$archive"
  fetch "$archive.sha256"
  expected=$(tr 'A-F' 'a-f' <"$stage/$archive.sha256" | grep -Eo '[0-9a-f]{64}' | head -n 1)
  actual=$(sha256 <"$stage/$archive" | cut -c 1-64)
  if [ -z "$expected" ] || [ "$actual" != "$expected" ]; then
    fail "$archive does not have its published checksum, so nothing was installed; try again"
  fi

  tar -xzf "$stage/$archive" -C "$stage"
  mkdir -p "$prefix/bin" "$prefix/share/man/man1" || fail "cannot write to $prefix; set PREFIX"
  # By a rename, since a hook may be running the old one.
  install -m 755 "$stage/crosslore" "$prefix/bin/.crosslore.new"
  if ! version=$("$prefix/bin/.crosslore.new" --version); then
    rm "$prefix/bin/.crosslore.new"
    fail "the binary does not run here, so nothing was installed; build one with cargo"
  fi
  mv -f "$prefix/bin/.crosslore.new" "$prefix/bin/crosslore"
  install -m 644 "$stage/crosslore.1" "$prefix/share/man/man1"
  echo "Installed $version in $prefix/bin."
  case :$PATH: in
    *":$prefix/bin:"*) echo "Now run: crosslore install --all" ;;
    *) echo "Add that folder to your PATH, and run: crosslore install --all" ;;
  esac
}

main "$@"
