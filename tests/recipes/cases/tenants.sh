# shellcheck shell=bash
# Blocks: 1 makes the functions and the view, 2 places an order.

# order TENANT USER POINTS KEY
order() {
  PGUSER=tenant_app block 2 tenant="$1" user="$2" points="$3" key="$4"
}

sql "CREATE ROLE tenant_app LOGIN; CREATE ROLE direct_app LOGIN; SELECT purse.grant_access('direct_app', 'app');
  GRANT CREATE ON SCHEMA public TO direct_app; CREATE ROLE hosts_own LOGIN; CREATE ROLE gateway LOGIN NOINHERIT IN ROLE tenant_app;
  ALTER DEFAULT PRIVILEGES FOR ROLE direct_app GRANT ALL ON FUNCTIONS TO hosts_own;
  ALTER DEFAULT PRIVILEGES FOR ROLE direct_app GRANT ALL ON TABLES TO hosts_own;
  SELECT credit_wallet(id, 100, 'fund:' || id) FROM unnest(ARRAY['1:ann', '2:ann', '2:bob', '12:ann']) AS id" >/dev/null
tap_is "the functions and the view are made" "$(PGUSER=direct_app block 1 role=tenant_app)" ""

tap_is "a tenant pays from its own wallet, and sees no other" "$(order 1 ann 30 k)" $'1\nok f\nann points 70'
tap_is "a retry replays" "$(order 1 ann 30 k)" $'1\nok t\nann points 70'
tap_is "another tenant can use the same id and key" "$(order 2 ann 5 k)" $'2\nok f\nann points 95\nbob points 100'
tap_like "an id cannot name another tenant's wallet" "$(order 1 2:bob 5 k2)" unknown_wallet
tap_like "an empty key is still refused" "$(order 1 ann 5 '')" "ERROR: .*idem_key"
tap_like "with no tenant set, an order is refused" "$(PGUSER=tenant_app sql "SELECT tenant_order('ann', 1, 'k3', 'h')")" \
  "ERROR: .*app.tenant"
tap_like "the role cannot call a verb itself" "$(PGUSER=tenant_app sql "SELECT place_order('2:bob', 1, 'k4', 'h')")" \
  "permission denied"
tap_like "other roles cannot call the function" "$(PGUSER=finance sql "SELECT tenant_order('ann', 1, 'k5', 'h')")" \
  "permission denied for function tenant_order"
for query in "SELECT tenant_order('ann', 1, 'k5', 'h')" "TABLE tenant_wallets"; do
  tap_like "a role with default privileges cannot run $query" "$(PGUSER=hosts_own sql "SET app.tenant = 1; $query")" \
    "^ERROR:  permission denied for the tenants"
done
tap_is "a session that switches to the role can" \
  "$(PGUSER=gateway sql "SET ROLE tenant_app; SET app.tenant = 12; SELECT status FROM tenant_order('ann', 1, 'k5', 'h')")" ok

sql "ALTER TABLE purse.wallet ENABLE ROW LEVEL SECURITY; CREATE POLICY no_rows ON purse.wallet USING (false)" >/dev/null
tap_is "a policy that allows no row does not stop a verb" \
  "$(PGUSER=direct_app sql "SELECT status, balance FROM place_order('2:bob', 1, 'k6', 'h')")" "ok 99"
