# shellcheck shell=bash
# Blocks: 1 grants a pack, 2 sets a limit, 3 holds, 4 shows the limits.

# limit TAG VALUE POINTS
limit() { as_app block 2 team=acme zone=Asia/Tokyo tag="$1" value="$2" points="$3"; }
# hold MEMBER API_KEY POINTS: sets status and order_id.
hold() {
  requests=$((requests + 1))
  read -r status order_id <<<"$(as_app block 3 team=acme request="r$requests" fingerprint=f member="$1" api_key="$2" points="$3")"
}
finish() { sql "SELECT finish_order('acme', $order_id, $1, 'finish-$order_id')" >/dev/null; }
used() { as_app block 4 team=acme | cut -d ' ' -f 1,3 | xargs; }
requests=0

sql "SELECT purse.start_sandbox()" >/dev/null
go_to '2101-05-01 12:00 Asia/Tokyo'
tap_is "a pack is granted once" "$(as_app block 1 team=acme points=500 payment=p1) $(as_app block 1 team=acme points=500 payment=p1)" "ok ok"
sql "SELECT set_allowance('acme', 'plan', 100, 'plan', priority => 10)" >/dev/null

hold ann k1 50 && finish 30
tap_is "a limit set at noon counts the morning" "$(limit member ann 200), $(limit api_key k2 60)" "200 30, 60 0"
hold ann k1 170
tap_is "an open hold counts" "$status $(used)" "ok api_key:k2 0 member:ann 200"
finish 120
tap_is "then its real cost does" "$(used)" "api_key:k2 0 member:ann 150"
tap_is "the plan paid first, and then the pack" \
  "$(sql "SELECT category, remaining FROM purse.grants ORDER BY priority" | xargs)" "plan 0 paid 450"

hold ann k2 51
tap_is "a member stops at her limit, whichever API key she uses" "$status" over_limit
hold bob k2 61
tap_is "an API key stops at its limit, whoever uses it" "$status" over_limit
hold bob k1 451
tap_is "the others stop at the team's balance" "$status" insufficient_funds

go_to '2101-05-01 23:50 Asia/Tokyo'
hold ann k1 51
tap_is "the limit holds until midnight in its zone" "$status" over_limit
go_to '2101-05-02 00:01 Asia/Tokyo'
hold ann k2 60
tap_is "and then starts anew" "$status $(used)" "ok api_key:k2 60 member:ann 60"
