#!/usr/bin/env bash
# A wallet with 100,000 entries due recovers under a statement_timeout that booking them all would far exceed.
# Slow: runs in make test-full.
DUE=100000 TIMEOUT=1s exec bash "$(dirname "$0")/backlog.sh"
