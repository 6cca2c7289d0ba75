# shellcheck shell=bash
# Blocks: 1 exports, 2 checks and prunes. An admin who is no superuser runs them.

sql "CREATE ROLE archivist LOGIN; SELECT purse.grant_access('archivist', 'admin'), purse.start_sandbox()" >/dev/null
sql "SELECT credit_wallet('ann', 1000, 'fund', details => '{\"note\": \"a, \\\"b\\\"\\nc\"}');
     SELECT grant_credit('ann', 50, 'promo', category => 'promo', expires_at => purse.now() + interval '1 day');
     SELECT place_order('ann', 30, 'old', 'h');
     SELECT purse.advance_clock('1 year');
     SELECT purse.open_wallet('bob');
     SELECT credit_wallet('bob', 5, 'new');
     SELECT purse.advance_clock('18 months')" >/dev/null
cut=cut=$(sql "SELECT purse.now() - interval '2 years'")
journal() { sql "SELECT string_agg(kind, ' ' ORDER BY id) FROM purse.journal"; }

tap_is "the export runs" "$(PGUSER=archivist block 1 "$cut")" ""
tap_is "it has the old entries, with an expiry that nothing had booked" \
  "$(tail -n +2 journal.csv | cut -d, -f5 | sort | paste -sd ' ')" "credit credit expiry order"

for file in journal.csv allocations.csv; do
  cp "$file" whole
  sed -i '$d' "$file"
  tap_like "$file, cut short, stops the prune" "$(PGUSER=archivist block 2 "$cut")" "the export lacks"
  mv whole "$file"
done
tap_is "which has deleted nothing" "$(journal)" "credit credit order credit expiry"

tap_is "with whole files it prunes, and can be run again" "$(PGUSER=archivist block 2 "$cut")$(PGUSER=archivist block 2 "$cut")" ""
tap_is "two years are left" "$(journal)" credit
tap_is "and the balance" "$(sql "SELECT balance FROM get_wallet('ann')")" 1000
