#!/usr/bin/env bash
# The SQL edition's file through real migration tools and in PGlite, with the code and settings that docs/editions.md
# prints. Each must end with the functions that psql installs.
# Slow: runs in make test-full.
set -euo pipefail
EDITION=sql
source scripts/lib/cluster.sh
source tests/lib/tap.sh

need_packages nodejs python3-alembic python3-psycopg2
# Debian's npm cannot be installed beside a Node.js from elsewhere. The quotes hide it from tests/run.
command -v npm >/dev/null || need_packages "npm"

modules=$PURSE_ROOT/build/npm-$(cksum <tests/editions/tools/package.json | cut -d ' ' -f 1)
mkdir -p "$modules" && cp tests/editions/tools/package.json "$modules"
quietly env -C "$modules" flock . npm install --ignore-scripts --no-audit --no-fund --prefer-offline

cluster_create main "fsync = off"
cluster_use main
export PGUSER=purse_owner PATH=$modules/node_modules/.bin:$PATH

# printed FIRST_LINE: the block of code in docs/editions.md that starts with this comment.
printed() { awk -v RS='```' -v first="$1" 'index($0, "\n" first "\n")' "$PURSE_ROOT/docs/editions.md" | sed 1d | grep .; }

# project NAME: go to a new folder that has the file, with a new database of that name.
project() {
  mkdir "$CLUSTER_ROOT/$1" && cd "$CLUSTER_ROOT/$1"
  cp "$(sql_edition_file)" . && ln -s "$modules/node_modules" .
  cluster_sql main "CREATE DATABASE $1 OWNER purse_owner"
  export PGDATABASE=$1 DATABASE_URL=postgresql://purse_owner@$PGHOST:$PGPORT/$1
}
definitions() { cluster_psql main -d "$1" -f "$PURSE_ROOT/tests/editions/definitions.sql"; }
as_with_psql() { tap_is "$1 installs what psql does" "$(diff <(definitions postgres) <(definitions "$PGDATABASE") | head -n 20)" ""; }

project knex
mkdir migrations
printed "// migrations/1_pg_purse.js, for Knex" >migrations/1_pg_purse.js
echo "module.exports = { client: 'pg', connection: process.env.DATABASE_URL };" >knexfile.js
tap_ok "Knex migrates" knex migrate:latest
as_with_psql Knex

project drizzle
echo "import { integer, pgTable } from 'drizzle-orm/pg-core'; export const mine = pgTable('mine', { id: integer() });" >schema.ts
printed "// drizzle.config.ts" >drizzle.config.ts
tap_ok "Drizzle migrates" bash -ec "$(printed "# Drizzle")"
as_with_psql Drizzle
tap_ok "with the setting, a push runs" drizzle-kit push --force
tap_is "and makes the application's table" "$(psql -XAtc "SELECT count(*) FROM mine")" 0
as_with_psql "and then Drizzle still"
grep -v schemaFilter drizzle.config.ts >unfiltered.config.ts
tap_like "without it, Drizzle offers to drop the books" \
  "$(drizzle-kit push --explain --config unfiltered.config.ts 2>&1 </dev/null)" 'Confirm data loss.* schema +purse'

project alembic
# shellcheck disable=SC2317 # called through tap_ok and quietly
alembic() { /usr/bin/python3 -m alembic.config "$@"; }
mkdir -p migrations/versions
printf '[alembic]\nscript_location = migrations\n' >alembic.ini
{
  printf 'revision = "1"\ndown_revision = None\n'
  printed "# A revision, for Alembic"
} >migrations/versions/1_pg_purse.py
# shellcheck disable=SC2016 # a template of Alembic's
printf 'revision = ${repr(up_revision)}\ndown_revision = ${repr(down_revision)}\ndef upgrade():\n    ${upgrades}\n' >migrations/script.py.mako
cat >migrations/env.py <<PYTHON
import os
from alembic import context
from sqlalchemy import Column, Integer, MetaData, Table, create_engine

target_metadata = MetaData()
Table("mine", target_metadata, Column("id", Integer))
with create_engine(os.environ["DATABASE_URL"]).connect() as connection:
$(printed "# In Alembic's env.py" | sed 's/^/    /')
    with context.begin_transaction():
        context.run_migrations()
PYTHON
tap_ok "Alembic migrates" alembic upgrade head
as_with_psql Alembic
# proposed: what Alembic's comparison would do to tables.
proposed() {
  quietly alembic revision --autogenerate --rev-id 2 -m diff && grep -o "op\.[a-z]*_table('[a-z_]*'" migrations/versions/2_diff.py
  rm migrations/versions/2_diff.py
}
tap_is "with the setting, Alembic proposes only the application's table" "$(proposed)" "op.create_table('mine'"
sed -i /include_name/d migrations/env.py
tap_like "without it, it would drop the books" "$(proposed)" "drop_table\('entry'"

# PGlite is another version of PostgreSQL, which prints definitions in its own way. So this compares the bodies that are
# stored as text, and the hash that the file takes of itself.
project pglite
echo "SELECT p.oid::regprocedure || ' ' || md5(p.prosrc) || ' ' || (purse.fingerprint())[1]::text FROM pg_proc p
  WHERE p.pronamespace::regnamespace::text IN ('purse', 'public') ORDER BY p.oid::regprocedure::text COLLATE \"C\"" >bodies.sql
printed "// PGlite" | cat - "$PURSE_ROOT/tests/editions/tools/pglite_order.mjs" >order.mjs
answers=$(node order.mjs 2>&1 || true)
tap_is "PGlite places, replays and declines orders, and books an expiry" "$(head -n 1 <<<"$answers")" \
  "ok|120|false ok|120|true insufficient_funds 100"
tap_is "PGlite installs what psql does" "$(diff <(cluster_psql main -f bodies.sql) <(sed 1d <<<"$answers") | head -n 20 | cut -c 1-200)" ""
tap_done
