#!/usr/bin/env bash
# Builds the client on libpqxx 7, with warnings as errors, and runs its tests.
# Slow: runs in make test-full.
set -euo pipefail
source scripts/lib/cluster.sh
source scripts/lib/cmake.sh
source scripts/lib/conda.sh
source tests/lib/tap.sh

prefix=$(libpqxx7_prefix) || {
  (($? == 3)) || exit 1
  tap_skip "the client on libpqxx 7" "set LIBPQXX7_PREFIX, or put micromamba on PATH"
  tap_done
}

build=$PURSE_ROOT/build/cmake-libpqxx7
# conda-forge's libpqxx needs the newer libstdc++ that lies beside it.
PKG_CONFIG_PATH=$prefix/lib/pkgconfig cmake_configure "$build" -DCMAKE_CXX_FLAGS=-Werror \
  -DCMAKE_EXE_LINKER_FLAGS="-L$prefix/lib -Wl,-rpath,$prefix/lib"
cmake_make "$build" client_tests
program=$build/tests/client/client_tests
tap_like "the tests are linked with libpqxx 7" "$(ldd "$program")" 'libpqxx-7\.[^ ]* => /'

cluster_create main
cluster_use main
tap_ok "the client's tests pass" "$program" --gtest_brief=1
tap_done
