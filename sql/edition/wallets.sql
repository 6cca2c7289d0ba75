-- The functions that spend no key: those that return a wallet's row, and the one that books for purse.maintain.

CREATE OR REPLACE FUNCTION purse.wallet_row(the_user text, the_asset text) RETURNS SETOF purse.wallets
LANGUAGE plpgsql ROWS 1
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN QUERY SELECT * FROM purse.wallets w WHERE w.user_id = the_user COLLATE "C" AND w.asset = the_asset COLLATE "C";
END $$;
COMMENT ON FUNCTION purse.wallet_row IS 'Internal: a wallet''s row of purse.wallets, or none.';

CREATE OR REPLACE FUNCTION purse.locked_row(
  the_user text, the_asset text, may_open boolean DEFAULT false, new_frozen boolean DEFAULT NULL, new_overdraft bigint DEFAULT NULL)
RETURNS SETOF purse.wallets LANGUAGE plpgsql ROWS 1 SET enable_seqscan = off SET jit = off AS $$
DECLARE
  a constant purse.account := purse.lock_account(the_user COLLATE "C", the_asset COLLATE "C", may_open);
BEGIN
  IF a.retry_after_ms IS NOT NULL THEN
    PERFORM purse.raise_decline('busy', a.retry_after_ms);
  ELSIF purse.room(a.balance, a.pending, new_overdraft) < 0 THEN
    PERFORM purse.raise_overflow('amount');
  ELSIF new_frozen <> a.frozen OR new_overdraft <> a.overdraft THEN
    UPDATE purse.wallet w
    SET frozen = coalesce(new_frozen, a.frozen), purse_overdraft = nullif(coalesce(new_overdraft, a.overdraft), 0)
    WHERE w.user_id = a.user_id AND w.asset = a.asset;
    PERFORM purse.log_settings(a.user_id, a.asset, a.frozen, new_frozen, a.overdraft, new_overdraft);
  END IF;
  RETURN QUERY SELECT * FROM purse.wallet_row(a.user_id, a.asset);
END $$;
COMMENT ON FUNCTION purse.locked_row IS 'Internal: locks a wallet until the transaction ends, changes its settings, and returns its row.';

CREATE OR REPLACE FUNCTION @extschema@.get_wallet(user_id anycompatible, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets LANGUAGE plpgsql ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY SELECT * FROM purse.wallet_row(purse.user_text(user_id), purse.checked_asset(asset));
END $$;

CREATE OR REPLACE FUNCTION @extschema@.lock_wallet(user_id anycompatible, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets LANGUAGE plpgsql ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM purse.require_writable('lock_wallet');
  RETURN QUERY SELECT * FROM purse.locked_row(purse.user_text(user_id), purse.checked_asset(asset));
END $$;

CREATE OR REPLACE FUNCTION purse.open_wallet(user_id anycompatible, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets LANGUAGE plpgsql ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM purse.require_writable('open_wallet');
  RETURN QUERY SELECT * FROM purse.wallet_row(purse.user_text(user_id), purse.checked_asset(asset));
  IF NOT FOUND THEN
    RETURN QUERY SELECT * FROM purse.locked_row(purse.user_text(user_id), purse.checked_asset(asset), may_open => true);
  END IF;
END $$;

CREATE OR REPLACE FUNCTION purse.freeze_wallet(user_id anycompatible, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets LANGUAGE plpgsql ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM purse.require_writable('freeze_wallet');
  RETURN QUERY SELECT * FROM purse.locked_row(purse.user_text(user_id), purse.checked_asset(asset), new_frozen => true);
END $$;

CREATE OR REPLACE FUNCTION purse.unfreeze_wallet(user_id anycompatible, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets LANGUAGE plpgsql ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM purse.require_writable('unfreeze_wallet');
  RETURN QUERY SELECT * FROM purse.locked_row(purse.user_text(user_id), purse.checked_asset(asset), new_frozen => false);
END $$;

CREATE OR REPLACE FUNCTION purse.allow_overdraft(user_id anycompatible, amount bigint, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets LANGUAGE plpgsql ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  the_user text;
BEGIN
  PERFORM purse.require_writable('allow_overdraft');
  the_user := purse.user_text(user_id);
  amount := purse.checked_integer(amount, 'amount', 0);
  RETURN QUERY SELECT * FROM purse.locked_row(the_user, purse.checked_asset(asset), new_overdraft => amount);
END $$;

CREATE OR REPLACE FUNCTION purse.book_expiries(user_id text, asset text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  a purse.account;
BEGIN
  PERFORM purse.require_writable('maintain');
  PERFORM purse.require_whole_books();
  a := (purse.lock_for_writing(ARRAY[purse.checked_name(user_id, 'user_id') COLLATE "C"],
                               ARRAY[purse.checked_asset(asset) COLLATE "C"], may_open => false, is_batch => false))[1];
  IF a.retry_after_ms IS NOT NULL THEN
    RETURN false;
  END IF;
  a.now := purse.now();
  IF purse.has_anything_due(a) THEN
    a := purse.book(purse.advanced(a, purse.most_due()));
  END IF;
  RETURN CASE WHEN a.is_behind IS NOT TRUE THEN true END;
END $$;
