# shellcheck shell=bash
# Blocks: 1 makes the table, 2 is the daily job.

tap_is "the table is made" "$(block 1)" ""
sql "SELECT credit_wallet(who, 100, key, expires_at => now() + days * interval '1 day')
     FROM (VALUES ('ann', 'ann-1', 3), ('ann', 'ann-2', 3), ('ann', 'ann-3', 30), ('later', 'later', 8),
                  ('never', 'never', NULL), ('spent', 'spent', 3), ('held', 'held', 3)) AS credit (who, key, days);
     SELECT place_order('ann', 30, 'o1', 'h'), place_order('spent', 100, 'o2', 'h'), hold_order('held', 100, 'o3', 'h')" \
  >/dev/null

tap_is "only unspent points that expire within a week get a notice" "$(block 2)" "ann 170"
tap_is "a second run makes no second notice" "$(block 2)" ""
