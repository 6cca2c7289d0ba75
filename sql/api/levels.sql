-- What each level of purse.grant_access may use. PUBLIC's few functions are in public.sql.

-- A view calls functions with its reader's rights, and so does a procedure that commits. Hence the internal names on
-- the last line of some lists.
CREATE OR REPLACE FUNCTION purse.level_names(level text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  books constant text[] := '{
    wallets, orders, journal, credits, requests, grants, allocations, overdrafts, allowances, limits, payments,
    get_wallet, balance_at,
    is_hot}'::text[];
  reports constant text[] := '{reconcile, reconcile_wallet, settlement}'::text[];
  app constant text[] := '{
    place_order, place_orders, credit_wallet, refund_order, hold_order, capture_order, void_order, transfer_funds,
    grant_credit, revoke_credit, finish_order, pay_order, refund_payment,
    redate_credit, redate_category, set_allowance, renew_hold, bill_usage, set_limit, remove_limit,
    lock_wallet, open_wallet, require_ok, body_hash,
    acquire_lease, renew_lease, release_lease, pin_lease, subscribe, unsubscribe, poll_events, ack_events}'::text[];
  monitor constant text[] := '{
    contention, stats, fast_paths, leases, consumers, doctor,
    local_contention, local_stats, local_fast_paths, cluster_statistics}'::text[];
  admin constant text[] := '{
    admin_log, freeze_wallet, unfreeze_wallet, adjust_wallet, allow_overdraft, redact, repair_wallet,
    maintain, prune, reset_stats,
    grant_access, revoke_access, distribute, cutover_script, start_sandbox, advance_clock, reset_books,
    due_wallets, book_expiries, lapsed_leases, forget_lease, check_cut, begin_prune, prune_steps, prune_step}'::text[];
BEGIN
  RETURN CASE level
    WHEN 'reader' THEN books || reports || 'admin_log'::text
    WHEN 'app' THEN books || app
    WHEN 'monitor' THEN reports || monitor
    WHEN 'admin' THEN books || reports || app || monitor || admin
  END;
END $$;
COMMENT ON FUNCTION purse.level_names IS 'Internal: the functions and views of a level; NULL if there is no such level.';
