#!/usr/bin/env bash
# update_under_load.sh, from 0.1.0.
# Slow: runs in make test-full.
RELEASED_VERSION=0.1.0 exec bash tests/update/update_under_load.sh
