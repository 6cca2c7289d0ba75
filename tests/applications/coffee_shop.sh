#!/usr/bin/env bash
# Drives the coffee shop example with curl.
set -euo pipefail
source scripts/lib/cluster.sh
source scripts/lib/cmake.sh
source tests/lib/tap.sh
need_packages curl

program=$(cmake_program coffee_shop)
cluster_create main "purse.lock_wait = '20ms'"
cluster_use main
"$program" 0 >"$CLUSTER_ROOT/shop.out" &
at_exit kill $!
wait_until 60 grep -q http "$CLUSTER_ROOT/shop.out"
url=$(grep -o 'http://.*' "$CLUSTER_ROOT/shop.out")

# request PATH [CURL_OPTION...]: print the body and the HTTP status on one line.
request() {
  curl -q -sS --noproxy '*' -D "$CLUSTER_ROOT/headers" -w ' %{http_code}' "${@:2}" "$url$1" | tr -d '\n'
}

# post PATH KEY BODY
post() {
  request "$1" -H "Idempotency-Key: $2" -H 'Content-Type: application/json' -d "$3"
}

lattes='{"lines": [{"item": "latte", "quantity": 2}, {"item": "espresso", "quantity": 1}]}'
mocha='{"lines": [{"item": "mocha", "quantity": 1}]}'

tap_like "it listens on loopback" "$url" '^http://127\.0\.0\.1:'
tap_is "the menu has prices" "$(request /menu)" '{"espresso":300,"latte":450,"mocha":500} 200'
tap_like "a stranger has no balance" "$(request /users/42/balance)" 'unknown_wallet.* 404$'
tap_like "a top-up opens the wallet" "$(post /users/42/top-ups t1 '{"amount": 1500}')" '"balance":1500.* 201$'

paid=$(post /users/42/orders o1 "$lattes")
tap_like "an order is priced from its lines" "$paid" '"amount":1200,"balance":300.* 201$'
id=$(grep -oP '"id":\K[0-9]+' <<<"$paid")
tap_is "its lines are in the books" \
  "$(cluster_sql main "SELECT details #>> '{lines,0,item}' FROM purse.orders WHERE id = $id")" latte
tap_is "the same request, spaced otherwise, replays" "$(post /users/42/orders o1 "${lattes// /}")" "${paid/false/true}"
tap_like "the key on another order is a conflict" "$(post /users/42/orders o1 "$mocha")" 'key_conflict.* 422$'
tap_like "another user's key is their own" "$(post /users/43/top-ups o1 '{"amount": 1}')" ' 201$'
tap_like "too few points is 402" "$(post /users/42/orders o2 "$mocha")" 'insufficient_funds.* 402$'
tap_like "a stranger's order is 404" "$(post /users/44/orders o3 "$mocha")" 'unknown_wallet.* 404$'

tap_like "part of an order is refunded" "$(post "/users/42/orders/$id/refunds" r1 '{"amount": 200}')" '"balance":500.* 201$'
tap_like "a misspelt amount is 400" "$(post "/users/42/orders/$id/refunds" r2 '{"amout": 1}')" 'amount.* 400$'
tap_like "then the rest" "$(post "/users/42/orders/$id/refunds" r2 '{}')" '"amount":1000.* 201$'
tap_like "and no more" "$(post "/users/42/orders/$id/refunds" r3 '{}')" 'exceeds_order.* 422$'
tap_like "nobody refunds another's order" "$(post "/users/43/orders/$id/refunds" r4 '{}')" 'unknown_order.* 404$'

tap_like "a POST without a key is 400" "$(request /users/42/orders -d "$mocha")" 'Idempotency-Key.* 400$'
tap_like "an oversized key is 400" "$(post /users/42/orders "$(printf %0300d 0)" "$mocha")" 'idem_key.* 400$'
for body in '{' '[]' '{}' '{"lines": []}' '{"lines": [{"item": "tea", "quantity": 1}]}' \
  '{"lines": [{"item": "latte", "quantity": -1}]}' '{"lines": [{"item": "latte", "quantity": 1.5}]}'; do
  tap_like "$body is 400" "$(post /users/42/orders bad "$body")" 'bad_request.* 400$'
done
tap_like "a user id with a NUL is 400" "$(post /users/42%00x/orders bad "$mocha")" 'NUL.* 400$'
tap_is "none of those moved a point" "$(request /users/42/balance)" '{"available":1500,"balance":1500} 200'

cluster_sql main "SELECT purse.freeze_wallet(43)" >/dev/null
tap_like "a frozen wallet is 403" "$(post /users/43/orders o4 "$mocha")" 'wallet_frozen.* 403$'

cluster_sql main "SELECT lock_wallet(42), pg_sleep(600)" &>/dev/null &
wait_until 60 cluster_true main "SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
tap_like "a contended wallet is 429" "$(post /users/42/orders o5 "$mocha")" 'busy.* 429$'
tap_like "with Retry-After" "$(grep -i '^Retry-After' "$CLUSTER_ROOT/headers")" ': [1-9]'

cluster_stop main
tap_like "an order is 503 while the database is down" "$(post /users/42/orders o5 "$mocha")" 'unavailable.* 503$'
tap_like "so is a balance" "$(request /users/42/balance)" ' 503$'
cluster_start main
tap_like "the same key works once it is back" "$(post /users/42/orders o5 "$mocha")" '"balance":1000.* 201$'
tap_done
