# shellcheck shell=bash
# For tests of the contract in unusual circumstances, on one server named "main".

# shellcheck source=scripts/lib/cluster.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/cluster.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"

# sql QUERY [DATABASE]: prints the rows, or the error with its SQLSTATE.
sql() {
  cluster_psql main -F ' ' -v VERBOSITY=verbose -d "${2:-postgres}" -c "$1" 2>&1
}

# hold_wallet USER: has another session hold the wallet until release_wallet.
hold_wallet() {
  PGAPPNAME=holder sql "SELECT lock_wallet('$1'); SELECT pg_sleep(3600)" >/dev/null &
  holder=$!
  wait_until 120 cluster_true main \
    "SELECT true FROM pg_stat_activity WHERE application_name = 'holder' AND wait_event = 'PgSleep'"
}

release_wallet() {
  sql "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE application_name = 'holder'" >/dev/null
  wait "$holder" || true
}

# Prints what is wrong with a pgTAP file's run, and nothing if it passes.
pgtap_failures() {
  local output
  output=$(cluster_psql main -f "$1" 2>&1) && grep -q '^1\.\.[1-9]' <<<"$output" && ! grep -q '^not ok' <<<"$output" ||
    echo "failed: $(grep -v '^ok ' <<<"$output")"
}

# check_public_contract CIRCUMSTANCE: runs each file of tests/pgtap/contract as one check.
check_public_contract() {
  local file
  quietly cluster_psql main -f "$(pgtap_script)" || exit
  for file in "$PURSE_ROOT"/tests/pgtap/contract/*.sql; do
    tap_is "${file##*/} passes $1" "$(pgtap_failures "$file")" ""
  done
}

# Gives purse.wallet and purse.entry a trigger that does nothing, now and whenever the extension is created again.
# That makes the verbs read and write them through SQL.
force_sql_path() {
  cluster_psql main <<'SQL'
CREATE FUNCTION do_nothing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE FUNCTION add_triggers() RETURNS event_trigger LANGUAGE plpgsql AS $$
BEGIN
  CREATE TRIGGER do_nothing BEFORE INSERT OR UPDATE ON purse.wallet FOR EACH ROW EXECUTE FUNCTION public.do_nothing();
  CREATE TRIGGER do_nothing BEFORE INSERT ON purse.entry FOR EACH ROW EXECUTE FUNCTION public.do_nothing();
END $$;
CREATE EVENT TRIGGER add_triggers ON ddl_command_end WHEN TAG IN ('CREATE EXTENSION') EXECUTE FUNCTION add_triggers();
DROP EXTENSION pg_purse;
CREATE EXTENSION pg_purse;
SQL
}
