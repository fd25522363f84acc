# shellcheck shell=bash
# Installs the Debian packages that are missing, and never removes one. Sourced by the other scripts.

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Versions of Boost conflict, so take Boost.Context from the one that is there, if any is.
boost_context_package() {
  local header=/usr/include/boost/version.hpp version
  if [[ -f $header ]]; then
    version=$(sed -n 's/^#define BOOST_LIB_VERSION "\([0-9]*\)_\([0-9]*\).*/\1.\2/p' "$header")
    echo "libboost-context$version-dev"
  elif grep -qs '^VERSION_CODENAME=bookworm' /etc/os-release; then
    echo libboost-context1.81-dev
  else
    echo libboost-context-dev
  fi
}

# Fails if one of the packages is missing and can't be installed.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not a Debian system, so make sure that you have the equivalents of: $*" >&2
    return 0
  fi
  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing with apt-get: ${missing[*]}" >&2
  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    echo "That needs root, and there is no sudo. Have an administrator install them." >&2
    return 1
  fi
  # One unreachable source fails the update, but needn't fail the installation.
  as_root apt-get update -qq >&2 || true
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-remove \
    --no-install-recommends "${missing[@]}" >/dev/null
}
