# shellcheck shell=bash
# Block 1 makes the functions. No PostgREST runs here: rpc sends the statements that PostgREST sends for a request.

# rpc ROLE CLAIMS FUNCTION [BODY]: POST /rpc/FUNCTION, whose arguments have the names and types that the catalog gives.
rpc() {
  local columns arguments
  IFS='|' read -r columns arguments < <(psql -XAt -c "
    SELECT pg_get_function_identity_arguments(oid), (SELECT string_agg(format('%1\$I := body.%1\$I', n), ', ') FROM unnest(proargnames) n)
    FROM pg_proc WHERE oid = '$3'::regproc")
  psql -XAtq -U authenticator -v ON_ERROR_STOP=1 -v VERBOSITY=sqlstate -v role="$1" -v claims="$2" -v body="${4:-}" 2>&1 <<SQL
BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE;
SELECT FROM set_config('search_path', 'public', true) AS path, set_config('role', :'role', true) AS who,
            set_config('request.jwt.claims', (:'claims'::jsonb || jsonb_build_object('role', :'role'::text))::text, true) AS claims;
SELECT answer FROM ${columns:+"json_to_record(:'body') AS body ($columns), LATERAL"} public.$3($arguments) AS answer;
COMMIT;
SQL
}

# spend USER BODY: the status, balance and "replayed", or the error.
spend() {
  rpc authenticated "{\"sub\": \"$1\"}" spend_points "$2" |
    sed -E 's/.*"status": "(\w+)".*"balance": (\w+).*"replayed": (\w+).*/\1 \2 \3/'
}

# Supabase's roles and default privileges.
sql "CREATE ROLE anon; CREATE ROLE authenticated; CREATE ROLE authenticator LOGIN NOINHERIT IN ROLE anon, authenticated;
  CREATE ROLE project LOGIN; SELECT purse.grant_access('project', 'app'); GRANT CREATE ON SCHEMA public TO project;
  ALTER DEFAULT PRIVILEGES FOR ROLE project IN SCHEMA public GRANT ALL ON FUNCTIONS TO anon, authenticated;
  SELECT credit_wallet(id, 100, 'fund:' || id) FROM unnest(ARRAY['ann', 'ann:1', 'bob']) AS id" >/dev/null
tap_is "the functions are made" "$(PGUSER=project block 1)" ""

latte='{"amount": 30, "idem_key": "1:k", "item": "latte"}'
tap_is "a signed-in user spends their own points" "$(spend ann "$latte")" "ok 70 false"
tap_is "a retry replays" "$(spend ann "$latte")" "ok 70 true"
tap_is "the key does not buy another item" "$(spend ann "${latte/latte/mocha}")" "key_conflict null false"
tap_is "no user's key is another's" "$(spend bob "$latte"), $(spend ann:1 "${latte/1:k/k}")" "ok 70 false, ok 70 false"
tap_is "a decline is an answer" "$(spend ann '{"amount": 71, "idem_key": "k2", "item": "cake"}')" "insufficient_funds 70 false"
tap_is "a negative amount is refused" "$(spend ann '{"amount": -5, "idem_key": "k3", "item": "cake"}')" "ERROR:  22023"
tap_is "so is an empty key" "$(spend ann '{"amount": 5, "idem_key": "", "item": "cake"}')" "ERROR:  22004"
tap_is "a user reads their own wallet" "$(rpc authenticated '{"sub": "ann"}' my_points)" '{"balance": 70, "available": 70}'
tap_is "a token without a user does nothing" "$(rpc authenticated '{}' spend_points "$latte")" "ERROR:  42501"

anonymous() { rpc anon '{"sub": "ann"}' spend_points "${latte/1:k/k4}"; rpc anon '{"sub": "ann"}' my_points; }
tap_is "the anonymous role can do nothing" "$(anonymous)" $'ERROR:  42501\nERROR:  42501'
sql "GRANT ALL ON FUNCTION spend_points, my_points, signed_in_user TO PUBLIC" >/dev/null
tap_is "even when a restore has opened the functions" "$(anonymous)" $'ERROR:  42501\nERROR:  42501'
for role in anon authenticated; do
  for query in "SELECT place_order('bob', 1, 'k5', 'h')" "SELECT transfer_funds('bob', 'ann', 1, 'k5')" "TABLE purse.wallets"; do
    tap_like "$role cannot run $query" "$(PGUSER=authenticator sql "SET ROLE $role; $query")" "permission denied"
  done
done
tap_is "only those three orders were placed" "$(sql "SELECT string_agg(user_id, ' ' ORDER BY user_id) FROM purse.orders")" \
  "ann ann:1 bob"
