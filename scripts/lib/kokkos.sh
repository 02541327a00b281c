# shellcheck shell=bash
# Builds Kokkos and Kokkos Kernels from the system's trilinos source package into a cache.
# The binary Kokkos of Debian 12 and 13 is Serial only, so it is of no use for timing.

# cmake/FindDependencies.cmake looks in the same place.
cache=${MINIMOVE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/minimove}

# Prints the folder of the site's KokkosConfig.cmake, or nothing if the environment points at none.
site_kokkos() {
  local named=${Kokkos_DIR:-${Kokkos_ROOT:-${KOKKOS_ROOT:-}}} prefix prefixes folder
  IFS=: read -ra prefixes <<<"${named:-${CMAKE_PREFIX_PATH:-}}"
  for prefix in "${prefixes[@]}"; do
    for folder in "$prefix" "$prefix"/{lib*,lib/*,share}/cmake/Kokkos; do
      if [ -n "$prefix" ] && [ -f "$folder/KokkosConfig.cmake" ]; then
        (cd "$folder" && pwd)
        return
      fi
    done
  done
  [ -z "$named" ] || give_up "there is no KokkosConfig.cmake under $named" "$point_at_kokkos"
}

# Uses the machine's mirror, but a private apt state: no root, and no change to /etc/apt.
download_kokkos_source() {
  local state=$cache/apt archive
  archive=$(archive_of libtrilinos-kokkos-dev)
  [ -n "$archive" ] || give_up "apt offers no libtrilinos-kokkos-dev, so the source of its Kokkos cannot be found" \
    "Run apt-get update; on Ubuntu, turn on the universe component." "$point_at_kokkos"
  rm -rf "$state" "$cache/source.partial"
  mkdir -p "$state"/{lists/partial,parts,cache} "$cache/source.partial"
  echo "deb-src $archive" >"$state/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/parts"
    -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache" -o "APT::Sandbox::User=$(id -un)")
  say "Downloading the trilinos source package, for the Kokkos in it"
  (cd "$state" && "${apt[@]}" update && "${apt[@]}" source --download-only trilinos) >&2 ||
    give_up "the trilinos source package could not be downloaded" "$point_at_kokkos"
  tar -xf "$state"/trilinos_*.orig.tar.* -C "$cache/source.partial" --strip-components=2 \
    --wildcards --no-wildcards-match-slash '*/packages/kokkos' '*/packages/kokkos-kernels' ||
    give_up "this system's trilinos source package holds no Kokkos" "$point_at_kokkos"
  mv "$cache/source.partial" "$cache/source"
  rm -rf "$state"
}

install_cmake_project() {
  local name=$1 prefix=$2
  shift 2
  local tree=$prefix.build log=$prefix-$name.log
  say "Building $name into $prefix (once; the log is $log)"
  rm -rf "$tree"
  {
    # Kokkos 3.4 leaves out a header that the C++ library no longer brings in from GCC 13 on.
    CXXFLAGS="${CXXFLAGS:-} --include=cstdint" cmake -S "$cache/source/$name" -B "$tree" -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=17 \
      -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_PREFIX="$prefix" "$@" &&
      cmake --build "$tree" --target install
  } >"$log" 2>&1 || give_up "$name did not build" "$(tail -n 20 "$log")"
  rm -rf "$tree"
}

# $1 is a lane: openmp, sanitize or hip.
provide_kokkos() {
  local prefix=$cache/$1 compiler=() options
  [ ! -e "$prefix/complete" ] || return 0
  case $1 in
    openmp) options=(-DKokkos_ENABLE_OPENMP=ON) ;;
    sanitize) options=(-DKokkos_ENABLE_OPENMP=ON -DKokkos_ENABLE_DEBUG_BOUNDS_CHECK=ON) ;;
    hip)
      compiler=(-DCMAKE_CXX_COMPILER=hipcc)
      options=(-DKokkos_ENABLE_HIP=ON -DKokkos_ARCH_VEGA908=ON)
      ;;
  esac
  mkdir -p "$cache"
  (
    flock 9
    [ ! -e "$prefix/complete" ] || exit 0
    [ -d "$cache/source" ] || download_kokkos_source
    install_cmake_project kokkos "$prefix" "${compiler[@]}" -DKokkos_ENABLE_SERIAL=ON "${options[@]}"
    install_cmake_project kokkos-kernels "$prefix" "${compiler[@]}" -DKokkos_ROOT="$prefix" \
      -DKokkosKernels_ADD_DEFAULT_ETI=OFF
    touch "$prefix/complete"
  ) 9>"$cache/lock"
}

point_at_kokkos="Point at your own Kokkos with Kokkos_ROOT=/its/prefix or CMAKE_PREFIX_PATH; see docs/building.md."
