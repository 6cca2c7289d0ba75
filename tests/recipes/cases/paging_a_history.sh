# shellcheck shell=bash
# Block 1 reads one page.

sql "SELECT credit_wallet('ann', 1000, 'fund'), credit_wallet('ann', 1, 'miles', 'miles'), credit_wallet('bob', 1, 'bob');
     SELECT place_order('ann', 1, 'order-' || n, 'h'), place_order('ann', 9999, 'declined-' || n, 'h')
     FROM generate_series(1, 44) n" >/dev/null

versions=()
before=NULL
for page_number in 1 2 3; do
  mapfile -t -O "${#versions[@]}" versions < <(block 1 user=ann before="$before" | cut -d' ' -f1)
  before=${versions[-1]}
  sql "SELECT place_order('ann', 1, 'meanwhile-$page_number', 'h')" >/dev/null
done
tap_is "three pages hold each entry once, newest first, while orders arrive" "${versions[*]}" "$(echo {45..1})"
tap_is "a page has twenty entries" "$(block 1 user=ann before=NULL | wc -l)" 20
