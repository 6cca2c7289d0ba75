#!/usr/bin/env bash
# update.sh, from 0.1.0.
RELEASED_VERSION=0.1.0 exec bash tests/citus/update.sh
