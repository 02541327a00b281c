# shellcheck shell=bash
# Installs the packages that are missing, on Debian, Ubuntu or another system with apt.

say() { printf '==> %s\n' "$*" >&2; }

# Status 3 is the driver's own "this machine cannot run it".
give_up() {
  printf 'error: %s\n' "$1" >&2
  shift
  [ $# -eq 0 ] || printf '       %s\n' "$@" >&2
  exit 3
}

has_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

missing_packages() {
  local package
  for package in "$@"; do
    [ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || echo "$package"
  done
}

# Prints "URI SUITE COMPONENT" for the archive that apt would take a package from; nothing if none has it.
archive_of() {
  LC_ALL=C apt-cache policy "$1" | awk '
    $1 == "Candidate:" { wanted = $2 }
    !/^        / { offered = ($1 == "***" ? $2 : $1) == wanted }
    offered && $NF == "Packages" && !done++ { sub(/\/[^\/]*$/, " &", $3); sub(/ \//, " ", $3); print $2, $3 }'
}

# Returns 1, having named the packages, when they cannot be installed from here.
install_packages() {
  local missing as_root=()
  if ! has_apt; then
    say "This system has no apt, so nothing is installed. The Debian names of what is needed: $*"
    return 1
  fi
  mapfile -t missing < <(missing_packages "$@")
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" -ne 0 ]; then
    if ! command -v sudo >/dev/null || ! { sudo -n true 2>/dev/null || { [ -t 0 ] && sudo -v; }; }; then
      say "No right to install packages. Ask for: apt-get install ${missing[*]}"
      return 1
    fi
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  # One unreachable third-party source must not stop an install from the system's own.
  "${as_root[@]}" apt-get update -qq >&2 || say "Some package lists were not refreshed; going on"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}
