# shellcheck shell=bash
# Builds Kokkos and Kokkos Kernels from a trilinos source package into a cache.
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

# Unpacks into folder $1 the two projects of the trilinos source package in archive $2, which is "URI SUITE COMPONENT".
# It uses a private apt state: no root, and no change to /etc/apt. Returns 1 if the archive does not give the package.
download_kokkos_source() {
  local source=$1 archive=$2 state=$cache/apt
  [ ! -d "$source" ] || return 0
  rm -rf "$state"
  mkdir -p "$state"/{lists/partial,parts,cache,source}
  # A mirror may lag behind the few days for which unstable's index is valid.
  echo "deb-src [check-valid-until=no] $archive" >"$state/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/parts"
    -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache" -o "APT::Sandbox::User=$(id -un)")
  say "Downloading the trilinos source package from $archive, for the Kokkos in it"
  (cd "$state" && "${apt[@]}" update && "${apt[@]}" source --tar-only --download-only trilinos) >&2 &&
    tar -xf "$state"/trilinos_*.orig.tar.* -C "$state/source" --strip-components=2 \
      --wildcards --no-wildcards-match-slash '*/packages/kokkos' '*/packages/kokkos-kernels' &&
    mv "$state/source" "$source" && rm -rf "$state"
}

# Prints the folder of the sources for lane $1. Those of Debian 12 and 13 themselves are too old for a GPU.
kokkos_source() {
  local mirror suite component
  read -r mirror suite component < <(archive_of libtrilinos-kokkos-dev) ||
    give_up "apt offers no libtrilinos-kokkos-dev, so the source of Kokkos cannot be found" \
      "Run apt-get update; on Ubuntu, turn on the universe component." "$point_at_kokkos"
  if download_kokkos_source "$cache/source-unstable" "$mirror unstable main"; then
    echo "$cache/source-unstable"
  elif [[ $1 != hip-* ]] && download_kokkos_source "$cache/source-$suite" "$mirror $suite $component"; then
    say "The mirror did not give Debian unstable's Kokkos, so this is the older one of $suite"
    echo "$cache/source-$suite"
  else
    give_up "$mirror did not give the trilinos source package of Debian unstable" "$point_at_kokkos"
  fi
}

install_cmake_project() {
  local source=$1 prefix=$2 name=${1##*/}
  shift 2
  local tree=$prefix.build log=$prefix-$name.log
  say "Building $name into $prefix (once; the log is $log)"
  rm -rf "$tree"
  {
    # Kokkos 3.4 leaves out a header that the C++ library no longer brings in from GCC 13 on.
    CXXFLAGS="${CXXFLAGS:-} --include=cstdint" cmake -S "$source" -B "$tree" -G Ninja -DCMAKE_BUILD_TYPE=Release \
      -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_PREFIX="$prefix" "$@" &&
      cmake --build "$tree" --target install
  } >"$log" 2>&1 || give_up "$name did not build" "$(tail -n 20 "$log")"
  rm -rf "$tree"
}

# Prints the AMD GPU that MINIMOVE_GPU names, or else this machine's, as in gfx90a. An MI300A is gfx942_apu.
amd_gpu() {
  local gpu=${MINIMOVE_GPU:-} agents
  if [ -z "$gpu" ]; then
    agents=$(rocminfo 2>/dev/null || true)
    gpu=$(awk '$1 == "Name:" && $2 ~ /^gfx/ && !seen[$2]++ { print $2 }' <<<"$agents" | xargs)
    [[ $agents != *MI300A* ]] || gpu+=_apu
  fi
  [[ ${gpu,,} =~ ^gfx[0-9a-f]+(_apu)?$ ]] ||
    give_up "one kind of AMD GPU is needed, but ${MINIMOVE_GPU:+MINIMOVE_GPU is }${gpu:-rocminfo shows none}" \
      "Name it, as in MINIMOVE_GPU=gfx90a for MI250X, gfx942 for MI300X, or gfx942_apu for MI300A."
  echo "${gpu,,}"
}

# $1 is a lane: openmp, sanitize, or hip- and a GPU.
provide_kokkos() {
  local prefix=$cache/$1 gpu=${1#hip-} both=() options=(-DKokkos_ENABLE_OPENMP=ON -DKokkos_ENABLE_SERIAL=ON)
  [ ! -e "$prefix/complete" ] || return 0
  [ "$1" != sanitize ] || options+=(-DKokkos_ENABLE_DEBUG_BOUNDS_CHECK=ON)
  if [ "$gpu" != "$1" ]; then
    both=(-DCMAKE_CXX_COMPILER=hipcc)
    options+=(-DKokkos_ENABLE_HIP=ON "-DKokkos_ARCH_AMD_${gpu^^}=ON" -DKokkos_ENABLE_IMPL_HIP_MALLOC_ASYNC=OFF -DKokkos_ENABLE_ROCTHRUST=OFF)
  fi
  mkdir -p "$cache"
  (
    flock 9
    [ ! -e "$prefix/complete" ] || exit 0
    source=$(kokkos_source "$1")
    [ "$gpu" = "$1" ] || grep -qw "AMD_${gpu^^}" "$source/kokkos/cmake/kokkos_arch.cmake" ||
      give_up "the Kokkos in $source does not know $gpu" "$point_at_kokkos"
    # C++17 is the least for miniMove, and C++20 for Kokkos 5.
    standard=20
    ! grep -qiE '^set\(Kokkos_VERSION_MAJOR [34]\)' "$source/kokkos/CMakeLists.txt" || standard=17
    both+=("-DCMAKE_CXX_STANDARD=$standard")
    install_cmake_project "$source/kokkos" "$prefix" "${both[@]}" "${options[@]}"
    install_cmake_project "$source/kokkos-kernels" "$prefix" "${both[@]}" -DKokkos_ROOT="$prefix" -DKokkosKernels_ADD_DEFAULT_ETI=OFF
    touch "$prefix/complete"
  ) 9>"$cache/lock"
}

point_at_kokkos="Point at your own Kokkos with Kokkos_ROOT=/its/prefix or CMAKE_PREFIX_PATH; see docs/building.md."
