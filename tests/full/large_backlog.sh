#!/usr/bin/env bash
# A wallet with 100,000 entries due recovers under a statement_timeout that booking them all would far exceed.
DUE=100000 TIMEOUT=1s exec bash "$(dirname "$0")/../cluster/backlog.sh"
