#!/usr/bin/env bash
# purse.doctor() is silent about a sound installation, and has a row for each trouble.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh

cluster_create main "fsync = off"
quietly cluster_psql main <<'SQL'
CREATE ROLE watcher; CREATE ROLE boss; CREATE ROLE intern;
SELECT purse.grant_access('watcher', 'monitor'), purse.grant_access('boss', 'admin'), purse.start_sandbox();
SELECT credit_wallet(1, 100, 'top-up', expires_at => purse.now() + '1 day');
CREATE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
SQL

# after SQL: what the doctor tells a monitor role then. The change is rolled back.
after() {
  cluster_psql main -c "BEGIN" -c "DO \$\$BEGIN $1; END\$\$" \
    -c "SET ROLE watcher; SELECT severity || ': ' || problem FROM purse.doctor() WHERE advice <> ''" 2>&1
}

tap_is "a sound installation has no rows" "$(after NULL)" ""

tap_like "a trigger shows the slow path, and why" \
  "$(after "CREATE TRIGGER audit BEFORE UPDATE ON purse.wallet FOR EACH ROW EXECUTE FUNCTION nothing()")" \
  $'^warning: the verbs take the slow storage path[^\n]*wallet[^\n]*\nnotice: a dump would lose the added trigger audit of purse.wallet$'
tap_like "an added column is a warning" "$(after "ALTER TABLE purse.entry ADD branch text")" \
  "warning: a dump would lose the added column branch of purse.entry"
while IFS='|' read -r change part; do
  tap_like "an added $part is a notice" "$(after "$change")" "notice: a dump would lose the added $part"
done <<'LIST'
CREATE INDEX by_ref ON purse.entry (order_ref)|index by_ref of purse.entry
ALTER TABLE purse.wallet ADD CONSTRAINT cap CHECK (balance < 1000)|constraint cap of purse.wallet
CREATE RULE echo AS ON DELETE TO purse.event DO ALSO NOTIFY gone|rule echo of purse.event
CREATE POLICY mine ON purse.lease USING (true)|policy mine of purse.lease
ALTER TABLE purse.wallet SET (fillfactor = 50)|setting fillfactor=50 of purse.wallet
LIST
tap_like "an unlogged table is critical" "$(after "ALTER TABLE purse.entry SET UNLOGGED")" "^critical: purse.entry is unlogged"
tap_like "so is a lost key" "$(after "ALTER TABLE purse.entry DROP CONSTRAINT entry_key")" \
  "^critical: the verbs refuse to run: purse.entry"
tap_like "a guard that is switched off is a warning" "$(after "ALTER TABLE purse.entry DISABLE TRIGGER append_only")" \
  "warning: the trigger append_only of purse.entry is missing or disabled"

while IFS='|' read -r grant what; do
  tap_like "a writer by $grant" "$(after "GRANT $grant TO intern")" "^critical: role intern can write to .*$what"
done <<'LIST'
DELETE ON purse.order_ref|purse.order_ref
UPDATE (balance) ON purse.wallet|purse.wallet
INSERT ON purse.journal|purse.journal
UPDATE ON purse.entry_id|purse.entry_id
pg_write_all_data|purse.wallet
LIST

lapse="PERFORM purse.advance_clock"
tap_is "an expiry that has just come due is no backlog" "$(after "$lapse('1 day 1 minute')")" ""
tap_like "one that has waited for hours is" "$(after "$lapse('1 day 2 hours')")" "^notice: a backlog of expiries.*: 1, "
tap_like "a thousand are a warning at once" "$(after "
  PERFORM credit_wallet(n % 10, 1, 'gift' || n, expires_at => purse.now() + '1 hour') FROM generate_series(1, 999) n;
  PERFORM hold_order(1, 1, 'hold', 'h', '1 hour');
  $lapse('61 minutes')")" "^warning: a backlog of expiries.*: 1000, "

sed -i "s/^default_version.*/default_version = '99'/" "$("$(cluster_bin main)/pg_config" --sharedir)/extension/pg_purse.control"
tap_like "a release that is installed but not applied" "$(after NULL)" "^warning: an update is not applied.* 99$"
cluster_config main "shared_preload_libraries = ''"
cluster_restart main
tap_like "no preloading" "$(after NULL)" "warning: pg_purse is not preloaded"
tap_done
