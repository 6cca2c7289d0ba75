# shellcheck shell=bash
# Builds the CMake side (the client, test programs, examples and benchmark) in folders under build/.

PURSE_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib/packages.sh
source "$PURSE_ROOT/scripts/lib/packages.sh"

# The tests share one unoptimised build, which is the quickest to compile.
CMAKE_BUILD=$PURSE_ROOT/build/cmake

need_cmake_packages() {
  need_packages g++ make cmake pkgconf libpq-dev libpqxx-dev libgtest-dev libgmock-dev libcpp-httplib-dev \
    nlohmann-json3-dev libhiredis-dev
}

# one_at_a_time FOLDER COMMAND...: tests that run at once take turns in a build folder.
one_at_a_time() {
  mkdir -p "$1" && flock "$1" env -u MAKEFLAGS -u MAKELEVEL "${@:2}"
}

# cmake_configure FOLDER [CMAKE_OPTION...]
cmake_configure() {
  need_cmake_packages || return
  one_at_a_time "$1" cmake -S "$PURSE_ROOT" -B "$1" -G "Unix Makefiles" -DCMAKE_RULE_MESSAGES=OFF \
    -DCMAKE_TARGET_MESSAGES=OFF "${@:2}" >/dev/null
}

# cmake_make FOLDER TARGET...
cmake_make() {
  one_at_a_time "$1" cmake --build "$1" -j "${JOBS:-$(nproc)}" --target "${@:2}" >&2
}

# cmake_build TARGET...: build these targets in $CMAKE_BUILD.
cmake_build() {
  cmake_configure "$CMAKE_BUILD" && cmake_make "$CMAKE_BUILD" "$@"
}

# cmake_program TARGET: build a program in $CMAKE_BUILD and print its path.
cmake_program() {
  cmake_build "$1" && find "$CMAKE_BUILD" -type f -name "$1" -perm -u+x -print -quit | grep .
}

# cmake_make_folder FOLDER SUBFOLDER: build the default targets of one subfolder of a configured build.
cmake_make_folder() {
  one_at_a_time "$1" make -s -C "$1/$2" -j "${JOBS:-$(nproc)}" >&2
}
