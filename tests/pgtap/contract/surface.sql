-- The names, argument orders, statuses and columns that programs are written against.
\ir ../lib/begin.sql

CREATE TEMP TABLE signature (name text, arguments text, required int, result text);
INSERT INTO signature VALUES
  ('place_order', 'user_id amount idem_key body_hash asset details order_ref expected_version', 4, 'purse.receipt'),
  ('credit_wallet', 'user_id amount idem_key asset details expires_at', 3, 'purse.receipt'),
  ('refund_order', 'user_id order_id idem_key amount details', 3, 'purse.receipt'),
  ('hold_order', 'user_id amount idem_key body_hash ttl asset details order_ref', 4, 'purse.receipt'),
  ('capture_order', 'user_id order_id idem_key amount', 3, 'purse.receipt'),
  ('void_order', 'user_id order_id idem_key', 3, 'purse.receipt'),
  ('transfer_funds', 'user_id to_user_id amount idem_key asset details', 4, 'purse.receipt'),
  ('place_orders', 'user_ids amounts idem_keys body_hashes assets details order_refs all_or_nothing', 4,
   'SETOF purse.receipt'),
  ('grant_credit', 'user_id amount idem_key asset details category priority starts_at expires_at', 3, 'purse.receipt'),
  ('revoke_credit', 'user_id credit_id amount idem_key claw_back details', 4, 'purse.receipt'),
  ('finish_order', 'user_id order_id amount idem_key details', 4, 'purse.receipt'),
  ('pay_order', 'user_id to_user_ids amounts idem_key body_hash asset details order_ref', 5, 'purse.receipt'),
  ('refund_payment', 'user_id order_id to_user_ids amounts idem_key details', 5, 'purse.receipt'),
  ('redate_credit', 'user_id credit_id expires_at idem_key details', 4, 'purse.receipt'),
  ('redate_category', 'user_id category expires_at idem_key asset details', 4, 'purse.receipt'),
  ('set_allowance', 'user_id name amount idem_key asset every anchor time_zone rollover category priority ends_at details', 4,
   'purse.receipt'),
  ('renew_hold', 'user_id order_id amount idem_key ttl details', 4, 'purse.receipt'),
  ('bill_usage', 'user_id amount idem_key body_hash asset details order_ref', 4, 'purse.receipt'),
  ('purse.set_limit', 'user_id name amount asset every anchor time_zone tag value', 3, 'SETOF purse.limits'),
  ('purse.remove_limit', 'user_id name asset', 2, 'boolean'),
  ('purse.allow_overdraft', 'user_id amount asset', 2, 'SETOF purse.wallets'),
  ('get_wallet', 'user_id asset', 1, 'SETOF purse.wallets'),
  ('lock_wallet', 'user_id asset', 1, 'SETOF purse.wallets'),
  ('purse.open_wallet', 'user_id asset', 1, 'SETOF purse.wallets'),
  ('purse.freeze_wallet', 'user_id asset', 1, 'SETOF purse.wallets'),
  ('purse.unfreeze_wallet', 'user_id asset', 1, 'SETOF purse.wallets'),
  ('purse.adjust_wallet', 'user_id delta idem_key reason asset credit_id', 4, 'purse.receipt'),
  ('purse.balance_at', 'user_id at asset', 2, 'bigint');

-- Each form of each.
CREATE TEMP VIEW declared AS
SELECT s.*, p.* FROM signature s
LEFT JOIN pg_proc p ON s.name IN (p.proname, p.pronamespace::regnamespace || '.' || p.proname)
                   AND p.pronamespace IN (purse.verb_schema(), 'purse'::regnamespace);

SELECT is(format('%s | %s | %s', array_to_string(proargnames, ' '), pronargs - pronargdefaults, pg_get_function_result(oid)),
          format('%s | %s | %s', arguments, required, result), name || ' keeps its arguments, defaults and result')
FROM declared;

SELECT is_empty('SELECT name FROM declared WHERE proisstrict',
                'no verb is STRICT, so a NULL is never passed over in silence');
SELECT is_empty($$SELECT name FROM declared
                  WHERE name NOT IN ('get_wallet', 'purse.balance_at')
                    AND (provolatile <> 'v' OR proparallel <> 'u')$$,
                'every verb that writes or locks is volatile and never runs in a parallel worker');

SELECT enum_has_labels('purse', 'status',
  ARRAY['ok', 'insufficient_funds', 'unknown_wallet', 'wallet_frozen', 'duplicate_order', 'unknown_order',
        'exceeds_order', 'wrong_order_state', 'unknown_recipient', 'key_conflict', 'stale_version', 'busy',
        'batch_aborted', 'unknown_credit', 'over_limit'],
  'purse.status has the fifteen statuses');

SELECT is((SELECT string_agg(attname || ' ' || atttypid::regtype, ', ' ORDER BY attnum)
           FROM pg_attribute WHERE attrelid = 'purse.receipt'::regclass),
          'status purse.status, id bigint, amount bigint, balance bigint, available bigint, '
          'version bigint, replayed boolean, retry_after_ms integer',
          'purse.receipt keeps its fields');

SELECT is((SELECT string_agg(attname, ' ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = name::regclass),
          columns, name || ' keeps its columns')
FROM (VALUES
  ('purse.wallets', 'user_id asset balance held available version frozen hot'),
  ('purse.orders',
   'id user_id asset amount refunded state order_ref idem_key body_hash details created_at expires_at'),
  ('purse.journal',
   'id user_id asset version kind delta balance order_id counterparty idem_key details created_at'),
  ('purse.credits', 'id user_id asset remaining expires_at'),
  ('purse.grants', 'id user_id asset category priority amount remaining state starts_at expires_at'),
  ('purse.allocations', 'entry_id user_id asset kind order_id credit_id category delta created_at'),
  ('purse.overdrafts', 'user_id asset overdraft'),
  ('purse.payments', 'order_id user_id to_user_id asset amount refunded created_at'),
  ('purse.admin_log', 'id created_at role action user_id asset before after reason'),
  ('purse.allowances',
   'user_id asset name credit_id amount every anchor time_zone rollover category priority ends_at renews_at'),
  ('purse.limits', 'user_id asset name amount used every anchor time_zone tag value resets_at'),
  ('purse.requests', 'idem_key verb user_id asset amount status id created_at'),
  ('purse.contention',
   'user_id asset hot calls contended contention_rate waiting busy stale wait_ms_total wait_ms_max'),
  ('purse.fast_paths', 'path outcome times'),
  ('purse.stats', 'verb status calls replays')) AS view (name, columns);

\ir ../lib/finish.sql
