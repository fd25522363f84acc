# shellcheck shell=bash
# Installs the Debian packages that are missing, and never removes one. Without root, or where one
# conflicts with the user's own, it unpacks them privately. Sourced from the root of the tree.

# shellcheck source=ci/private-packages.sh
source ci/private-packages.sh

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# The libraries and headers that tare is built from, apart from Boost.
# shellcheck disable=SC2034  # For build and arm.sh.
library_packages=(libbenchmark-dev libcli11-dev libdw-dev libelf-dev libfmt-dev libgmock-dev
  libgtest-dev libicu-dev libpcap-dev libpfm4-dev librapidcheck-dev libtomlplusplus-dev
  libprotozero-dev libzstd-dev systemtap-sdt-dev valgrind zlib1g-dev)

# The version to ask for where no Boost is installed: none, but on Debian 12, whose default Boost is
# too old to have JSON.
preferred_boost_version() {
  if grep -qs '^VERSION_CODENAME=bookworm' /etc/os-release; then echo 1.81; fi
}

# Versions of Boost conflict, so take Boost.Context from the one that is there, if any is. The
# package brings all of Boost's headers.
boost_context_package() {
  local header=/usr/include/boost/version.hpp version
  if [[ -f $header ]]; then
    version=$(sed -n 's/^#define BOOST_LIB_VERSION "\([0-9]*\)_\([0-9]*\).*/\1.\2/p' "$header")
  else
    version=$(preferred_boost_version)
  fi
  echo "libboost-context$version-dev"
}

# Prints the program, or the header in angle brackets, that shows a package's equivalent is there.
sign_of_package() {
  case $1 in
    libbenchmark-dev) echo '<benchmark/benchmark.h>' ;;
    libboost-context*) echo '<boost/context/fiber.hpp>' ;;
    libcli11-dev) echo '<CLI/CLI.hpp>' ;;
    libdw-dev) echo '<elfutils/libdwfl.h>' ;;
    libelf-dev) echo '<gelf.h>' ;;
    libfmt-dev) echo '<fmt/core.h>' ;;
    libgmock-dev) echo '<gmock/gmock.h>' ;;
    libgtest-dev) echo '<gtest/gtest.h>' ;;
    libicu-dev) echo '<unicode/ucnv.h>' ;;
    libpcap-dev) echo '<pcap/pcap.h>' ;;
    libpfm4-dev) echo '<perfmon/pfmlib.h>' ;;
    librapidcheck-dev) echo '<rapidcheck.h>' ;;
    libtomlplusplus-dev) echo '<toml++/toml.h>' ;;
    libprotozero-dev) echo '<protozero/pbf_writer.hpp>' ;;
    libzstd-dev) echo '<zstd.h>' ;;
    systemtap-sdt-dev) echo '<sys/sdt.h>' ;;
    zlib1g-dev) echo '<zlib.h>' ;;
    libbabeltrace2-dev) echo '<babeltrace2/babeltrace.h>' ;;
    libgc-dev) echo '<gc/gc.h>' ;;
    liblttng-ust-dev) echo '<lttng/tracepoint.h>' ;;
    libspdlog-dev) echo '<spdlog/spdlog.h>' ;;
    binutils) echo objdump ;;
    default-jdk-headless) echo javac ;;
    g++) echo "${CXX:-c++}" ;;
    gnuplot-nox) echo gnuplot ;;
    golang-go) echo go ;;
    lttng-tools) echo lttng-sessiond ;;
    ninja-build) echo ninja ;;
    pkgconf) echo pkg-config ;;
    python3-barectf) echo barectf ;;
    *) echo "$1" ;;
  esac
}

has_sign() {
  if [[ $1 != '<'* ]]; then
    type -P "$1" >/dev/null
    return
  fi
  local prefix prefixes
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH-}"
  for prefix in "${prefixes[@]}"; do [[ ! -f $prefix/include/${1:1:-1} ]] || return 0; done
  printf '#if !__has_include(%s)\n#error\n#endif\n' "$1" | "${CXX:-c++}" -E -x c++ - &>/dev/null
}

name_missing_equivalents() {
  local package sign missing=()
  for package in "$@"; do
    sign=$(sign_of_package "$package")
    has_sign "$sign" || missing+=("  $sign (Debian's $package)")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "These are missing, and this system has no apt. Install what provides them:" >&2
  printf '%s\n' "${missing[@]}" >&2
  return 1
}

install_as_root() {
  [[ -z ${TARE_NO_ROOT-} ]] && { ((EUID == 0)) || command -v sudo >/dev/null; } || return 1
  echo "Installing with apt-get: $*" >&2
  as_root true || return 1
  # One unreachable source fails the update, but needn't fail the installation.
  as_root apt-get update -qq >&2 || true
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-remove \
    --no-install-recommends "$@" >/dev/null
}

# Fails if one of the packages is missing, and can be neither installed nor unpacked.
install_packages() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    name_missing_equivalents "$@"
    return
  fi
  local package missing=()
  for package in "$@"; do
    is_installed "$package" || is_unpacked "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ! install_as_root "${missing[@]}" || return 0
  if ! command -v g++ >/dev/null; then
    echo "g++ is missing, and can't run from a private folder: have an administrator install it." >&2
    return 1
  fi
  unpack_packages "${missing[@]}" && use_private_packages
}

# Where the installed Boost has no JSON, unpacks the headers of one that has. They get a folder of
# their own, in which CMake looks for Boost.JSON alone: the rest of tare keeps the installed Boost.
provide_boost_json() {
  ! has_sign '<boost/json.hpp>' || return 0
  command -v apt-get >/dev/null || return 0  # CMake says what is missing.
  local private=$private/boost-json
  is_unpacked libboost1.81-dev || unpack_files true libboost1.81-dev
}

use_private_packages
