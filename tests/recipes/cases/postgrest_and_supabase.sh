# shellcheck shell=bash
# Block 1 makes the functions. Requests go through PostgREST if it is on PATH, and otherwise as the SQL that it sends.

# rpc_by_sql CLAIMS FUNCTION [BODY]: the arguments have the names and types that the catalog gives.
rpc_by_sql() {
  local columns arguments
  IFS='|' read -r columns arguments < <(psql -XAt -c "
    SELECT pg_get_function_identity_arguments(oid),
           (SELECT string_agg(format('%1\$I := body.%1\$I', n), ', ') FROM unnest(proargnames) n)
    FROM pg_proc WHERE oid = '$2'::regproc")
  psql -XAtq -U authenticator -v ON_ERROR_STOP=1 -v VERBOSITY=sqlstate -v claims="$1" -v body="${3:-}" 2>&1 <<SQL
BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE;
SELECT FROM set_config('search_path', 'public', true) AS path,
            set_config('role', :'claims'::jsonb ->> 'role', true) AS who,
            set_config('request.jwt.claims', :'claims', true) AS claims;
SELECT answer FROM ${columns:+"json_to_record(:'body') AS body ($columns), LATERAL"} public.$2($arguments) AS answer;
COMMIT;
SQL
}

base64url() { basenc --base64url -w 0 | tr -d =; }

# token CLAIMS [SECRET]
token() {
  local text
  text=$(printf '{"alg": "HS256"}' | base64url).$(printf %s "$1" | base64url)
  echo "$text.$(printf %s "$text" | openssl dgst -sha256 -hmac "${2:-$jwt_secret}" -binary | base64url)"
}

# http TOKEN PATH [CURL_OPTION...]: the answer, or the error's code as psql prints it. The token may be empty.
http() {
  curl -q -sS --noproxy '*' -m 60 ${1:+-H "Authorization: Bearer $1"} "${@:3}" "http://127.0.0.1:$port/$2" 2>&1 |
    sed -E 's/^\{"code":"(\w+)".*/ERROR:  \1/'
}

# post TOKEN FUNCTION [BODY [CURL_OPTION...]]
post() { http "$1" "rpc/$2" -H 'Content-Type: application/json' -d "${3:-"{}"}" "${@:4}"; }

# rpc CLAIMS FUNCTION [BODY]
rpc() { if [[ $postgrest ]]; then post "$(token "$1")" "${@:2}"; else rpc_by_sql "$@"; fi; }

# answers PATTERN COMMAND...
answers() { [[ $("${@:2}") =~ $1 ]]; }

# claims ROLE USER
claims() { echo "{\"role\": \"$1\", \"sub\": \"$2\"}"; }

# spend USER BODY: the status, balance and "replayed", or the error.
spend() {
  rpc "$(claims authenticated "$1")" spend_points "$2" |
    sed -E 's/.*"status": "(\w+)".*"balance": (\w+).*"replayed": (\w+).*/\1 \2 \3/'
}

# Supabase's roles and default privileges.
sql "CREATE ROLE anon; CREATE ROLE authenticated; CREATE ROLE authenticator LOGIN NOINHERIT IN ROLE anon, authenticated;
  CREATE ROLE project LOGIN; SELECT purse.grant_access('project', 'app'); GRANT CREATE ON SCHEMA public TO project;
  ALTER DEFAULT PRIVILEGES FOR ROLE project IN SCHEMA public GRANT ALL ON FUNCTIONS TO anon, authenticated;
  SELECT credit_wallet(id, 100, 'fund:' || id) FROM unnest(ARRAY['ann', 'ann:1', 'bob']) AS id" >/dev/null

postgrest=$(postgrest --version 2>/dev/null)
tap_note "requests go through ${postgrest:-the SQL that PostgREST sends}"
if [[ $postgrest ]]; then
  need_packages curl openssl
  port=$(free_port) jwt_secret=$(openssl rand -hex 32)
  # It even exposes the schema purse, so that only privileges keep callers out.
  PGRST_SERVER_HOST=127.0.0.1 PGRST_SERVER_PORT=$port PGRST_JWT_SECRET=$jwt_secret PGRST_DB_ANON_ROLE=anon \
    PGRST_DB_URI=postgresql://authenticator@$PGHOST:$PGPORT/$PGDATABASE PGRST_DB_SCHEMAS=public,purse \
    postgrest >postgrest.log 2>&1 &
  at_exit kill $!
  disown
  wait_until 60 answers PGRST202 post "" my_points || tap_fail "PostgREST starts" "$(<postgrest.log)"
fi

ann=$(claims authenticated ann)
latte='{"amount": 30, "idem_key": "1:k", "item": "latte"}'
denied="ERROR:  42501"
tap_is "the functions are made" "$(PGUSER=project block 1)" ""
tap_ok "they can be called without a restart" wait_until 30 answers balance rpc "$ann" my_points
tap_is "a signed-in user spends their own points" "$(spend ann "$latte")" "ok 70 false"
tap_is "a retry replays" "$(spend ann "$latte")" "ok 70 true"
tap_is "the key does not buy another item" "$(spend ann "${latte/latte/mocha}")" "key_conflict null false"
tap_is "no user's key is another's" "$(spend bob "$latte"), $(spend ann:1 "${latte/1:k/k}")" "ok 70 false, ok 70 false"
tap_is "a decline is an answer" "$(spend ann '{"amount": 71, "idem_key": "k2", "item": "cake"}')" \
  "insufficient_funds 70 false"
tap_is "a negative amount is refused" "$(spend ann '{"amount": -5, "idem_key": "k3", "item": "cake"}')" "ERROR:  22023"
tap_is "so is an empty key" "$(spend ann '{"amount": 5, "idem_key": "", "item": "cake"}')" "ERROR:  22004"
tap_is "a user reads their own wallet" "$(rpc "$ann" my_points)" '{"balance": 70, "available": 70}'

cake='{"amount": 5, "idem_key": "k4", "item": "cake"}'
tap_is "a token without a user does nothing" "$(rpc '{"role": "authenticated"}' spend_points "$cake")" "$denied"
anonymous() { echo "$(rpc "$(claims anon ann)" spend_points "$cake"), $(rpc "$(claims anon ann)" my_points)"; }
tap_is "the anonymous role can do nothing" "$(anonymous)" "$denied, $denied"
sql "GRANT ALL ON FUNCTION spend_points, my_points, signed_in_user TO PUBLIC" >/dev/null
tap_is "even when a restore has opened the functions" "$(anonymous)" "$denied, $denied"
for role in anon authenticated; do
  for query in "SELECT place_order('bob', 1, 'k5', 'h')" "SELECT transfer_funds('bob', 'ann', 1, 'k5')" \
    "TABLE purse.wallets"; do
    tap_like "$role cannot run $query" "$(PGUSER=authenticator sql "SET ROLE $role; $query")" "permission denied"
  done
done

if [[ $postgrest ]]; then
  signed=$(token "$ann") as_bob=$(token "$(claims authenticated bob)" "not-$jwt_secret")
  tap_is "a request without a token does nothing" "$(post "" spend_points "$cake")" "$denied"
  tap_is "nor does a token signed with another secret" "$(post "$as_bob" spend_points "$cake")" "ERROR:  PGRST301"
  tap_is "nor one whose user was changed" "$(post "${as_bob%.*}.${signed##*.}" spend_points "$cake")" "ERROR:  PGRST301"
  tap_is "a body cannot name another user" "$(spend ann "{\"user_id\": \"bob\", ${cake#\{}")" "ERROR:  PGRST202"

  form='user_id=bob&amount=1&idem_key=k5&body_hash=h'
  for role in anon authenticated; do
    signed=$(token "$(claims "$role" ann)")
    tap_is "$role cannot post to a verb" "$(http "$signed" rpc/place_order -d "$form")" "$denied"
    tap_is "$role cannot get a wallet" "$(http "$signed" 'rpc/get_wallet?user_id=bob')" "$denied"
    tap_is "$role cannot read purse's views" "$(http "$signed" wallets -H 'Accept-Profile: purse')" "$denied"
    tap_is "$role cannot call purse.reconcile" "$(post "$signed" reconcile "" -H 'Content-Profile: purse')" "$denied"
  done

  # The role project has app. Its order is for more than bob has.
  sql "GRANT project TO authenticator" >/dev/null
  signed=$(token '{"role": "project"}')
  tap_is "a verb does not take JSON" \
    "$(post "$signed" place_order '{"user_id": "bob", "amount": 71, "idem_key": "k6", "body_hash": "h"}')" \
    "ERROR:  42P16"
  tap_like "but a role with a level can post a form to it" \
    "$(http "$signed" rpc/place_order -d 'user_id=bob&amount=71&idem_key=k6&body_hash=h')" insufficient_funds
  tap_like "and get any wallet" "$(http "$signed" 'rpc/get_wallet?user_id=bob')" '"balance":70'
else
  tap_skip "tokens and routes, through PostgREST itself" "no postgrest on PATH, so the other checks sent its SQL"
fi
tap_is "only those three orders were placed" \
  "$(sql "SELECT string_agg(user_id, ' ' ORDER BY user_id) FROM purse.orders")" "ann ann:1 bob"
