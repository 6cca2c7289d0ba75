#!/usr/bin/env bash
# An outside CMake project takes the client by find_package and by FetchContent, with none of the libraries that only
# our tests use, and places an order.
# shellcheck source=tests/lib/release.sh
source "$(dirname "$0")/../lib/release.sh"
need_packages cmake pkgconf libpq-dev libpqxx-dev

only_libpqxx=(-DCMAKE_DISABLE_FIND_PACKAGE_{GTest,httplib,nlohmann_json,hiredis}"=ON")
cp -r "$PURSE_ROOT/tests/release/consumer" .
cluster_create shop

# build SOURCE FOLDER [CMAKE_OPTION...]
build() {
  quietly cmake -S "$1" -B "$2" "${only_libpqxx[@]}" "${@:3}" && quietly cmake --build "$2"
}

# programs_in FOLDER: the names of the programs that were built there.
programs_in() {
  find "$1" \( -name CMakeFiles -o -name '*-src' \) -prune -o -type f -perm -u+x ! -name '*.so*' -printf '%f\n'
}

git clone -q "file://$PURSE_ROOT" clone
build clone client-build -DBUILD_TESTING=OFF
tap_is "BUILD_TESTING=OFF builds only the client" "$(programs_in client-build)" ""
quietly cmake --install client-build --prefix "$AWAY/prefix"
# The package must stand alone, wherever it is put.
rm -rf clone client-build
mv prefix moved
build consumer found -DCMAKE_PREFIX_PATH="$AWAY/moved"
tap_is "a program built with find_package places an order" "$(found/shop "$(cluster_conninfo shop)" 1)" "ok 3000"

build consumer fetched -DBUILD_TESTING=ON -DPURSE_GIT_URL="file://$PURSE_ROOT" \
  -DPURSE_GIT_TAG="$(git -C "$PURSE_ROOT" rev-parse HEAD)"
tap_is "FetchContent builds only the client, though the parent has tests" "$(programs_in fetched)" shop
tap_is "a program built with FetchContent places an order" "$(fetched/shop "$(cluster_conninfo shop)" 2)" "ok 3000"

tap_done
