#!/usr/bin/env bash
# Programs written against a release's client: built with that release, they run against this server; built with this
# client, they compile and run unchanged.
# Slow: runs in make test-full.
set -euo pipefail
source tests/lib/released.sh
source scripts/lib/cmake.sh

released=$(released_source)
old_build=$released/build/cmake
PURSE_ROOT=$released cmake_configure "$old_build"
cmake_make "$old_build" purse_demo

# The same sources as an outside project, on this tree's client.
project=$CLUSTER_ROOT/project
mkdir "$project"
cat >"$project/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.21)
project(old_programs LANGUAGES CXX)
find_package(purse ${asked} REQUIRED)
find_package(GTest REQUIRED)
add_executable(purse_demo "${released}/client/examples/demo/demo.cpp")
target_link_libraries(purse_demo PRIVATE purse::client)
add_subdirectory("${released}/client/examples/coffee_shop" coffee_shop)
file(GLOB tests "${released}/tests/client/*_test.cpp")
list(FILTER tests EXCLUDE REGEX "/(arguments|conninfo)_test.cpp$")  # these test private headers
add_library(old_tests OBJECT ${tests})
target_link_libraries(old_tests PRIVATE purse::client GTest::gtest)
END
cmake_build purse_client
quietly cmake --install "$CMAKE_BUILD/client" --prefix "$CLUSTER_ROOT/prefix"
tap_ok "a project that asks for purse ${RELEASED_VERSION%.*} finds this client" \
  cmake -S "$project" -B "$project/build" -Dreleased="$released" -Dasked="${RELEASED_VERSION%.*}" \
  -DCMAKE_PREFIX_PATH="$CLUSTER_ROOT/prefix"
tap_ok "$RELEASED_VERSION's examples and client tests compile against it" cmake_make "$project/build" all

cluster_create main
cluster_sql main "CREATE DATABASE rebuilt"
cluster_sql main "CREATE EXTENSION pg_purse" rebuilt
# The demo fails unless every outcome is the promised one.
cluster_use main
tap_ok "the demo built at $RELEASED_VERSION runs against this server" "$old_build/client/purse_demo"
cluster_use main rebuilt
tap_ok "so does the same source on this client" "$project/build/purse_demo"
tap_done
