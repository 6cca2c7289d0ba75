# shellcheck shell=bash
# Blocks: 1 makes the function, 2 is the webhook's handler.

# webhook USER DAY POINTS [PAID_UNTIL]: the event of that day of 2101, for a subscription billed from 31 January.
webhook() {
  as_app block 2 user="$1" event="$1-$2" changed_at="2101-$2Z" points="$3" billed_from=2101-01-31Z paid_until="${4:-}"
}
has() { sql "SELECT balance FROM get_wallet('$1')"; }

sql "SELECT purse.start_sandbox()" >/dev/null
go_to '2101-01-31 00:01Z'
tap_is "the function is made" "$(as_app block 1)" ""
tap_is "a subscription gives the first month once" "$(webhook ann 01-31 1000) $(webhook ann 01-31 1000) $(has ann)" "t t 1000"
sql "SELECT place_order('ann', 400, 'february', 'h')" >/dev/null
go_to '2101-02-28 00:01Z'
tap_is "the next month comes with no call, and 300 of the 600 left pass into it" "$(has ann)" 1300

tap_is "an upgrade counts at once, and once" "$(webhook ann 02-28 5000) $(webhook ann 02-28 5000) $(has ann)" "t t 5300"
go_to '2101-03-10Z'
tap_is "a downgrade takes nothing back" "$(webhook ann 03-10 1000) $(has ann)" "t 5300"
tap_is "an older event changes nothing, be it a repeat or a late one" \
  "$(webhook ann 02-28 5000) $(webhook ann 03-05 9000) $(has ann)" "f f 5300"
go_to '2101-03-31 00:01Z'
tap_is "the downgrade counts from the next month, with the rollover of that month and of the upgrade" "$(has ann)" 1600

tap_is "a cancellation leaves the paid month" "$(webhook ann 03-31 1000 2101-04-30Z) $(has ann)" "t 1600"
tap_is "so it does when it overtakes the subscription, which does not undo it" \
  "$(webhook bob 03-31 1000 2101-04-30Z) $(webhook bob 03-30 1000) $(has bob)" "t f 1000"

handlers=()
for day in 2{1..8}; do
  webhook cy "03-$day" "${day}00" >"$day.out" &
  handlers+=($!)
done
wait "${handlers[@]}"
tap_is "of eight events at once for a new customer, the newest stands" \
  "$(cat 28.out) $(has cy) $(sql "SELECT amount FROM purse.allowances WHERE user_id = 'cy'")" "t 2800 2800"

go_to '2101-04-30 00:01Z'
tap_is "after the paid month only the rollover is left" "$(has ann) $(has bob)" "300 300"
go_to '2101-05-31 00:01Z'
tap_is "and then nothing" "$(has ann) $(has bob)" "0 0"
