#!/usr/bin/env bash
# Installing beside a user's own functions neither fails nor binds to them.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh

cluster_create main
cluster_psql main <<'SQL'
DROP EXTENSION pg_purse;
CREATE FUNCTION place_order(integer) RETURNS text LANGUAGE sql RETURN 'the old one';
CREATE FUNCTION convert_to(text, text) RETURNS bytea LANGUAGE sql RETURN 'always the same'::bytea;
SQL
tap_ok "it installs beside another place_order" cluster_sql main "CREATE EXTENSION pg_purse"
tap_is "both can be called" "$(cluster_sql main "SELECT place_order(1), status FROM place_order(1, 1, 'k', 'h')")" \
  "the old one|unknown_wallet"
tap_is "body_hash uses the built-in functions" "$(cluster_sql main "SELECT purse.body_hash('1')")" \
  "$(printf 1 | sha256sum | cut -d' ' -f1)"
tap_done
