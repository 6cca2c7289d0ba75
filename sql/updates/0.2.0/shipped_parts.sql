-- What added_parts.sql needs, and 0.1.0 did not have.
CREATE FUNCTION purse.shipped_parts() RETURNS text[] IMMUTABLE RETURN ARRAY(
  SELECT pg_catalog.format('%s %s of purse.%s', kind, name, stored) FROM (VALUES
    ('wallet', 'column', '{balance, held, expiring, version, last_position, next_hold_expiry, credit_id,
                           credit_expires_at, credit_remaining, frozen, user_id, asset}'),
    ('wallet', 'index', '{wallet_pkey, wallet_credit_expiry}'),
    ('wallet', 'constraint', '{wallet_not_overdrawn}'),
    ('wallet', 'setting', '{fillfactor=80}'),
    ('entry', 'column', '{id, created_at, version, delta, balance, order_id, asked, receipt_amount, receipt_balance,
                          receipt_available, receipt_version, source_id, user_id, asset, kind, verb, status, idem_key,
                          body_hash, order_ref, counterparty, details, credit_ids, credit_expiries, credit_amounts}'),
    ('entry', 'index', '{entry_pkey, entry_version, entry_key}'),
    ('entry', 'trigger', '{append_only, never_truncated}'),
    ('order_state', 'column', '{id, amount, refunded, expires_at, user_id, asset, state, order_ref, credit_ids,
                                credit_expiries, credit_amounts}'),
    ('order_state', 'index', '{order_state_pkey, order_state_held}'),
    ('order_state', 'constraint', '{order_state_state_check, order_not_overrefunded}'),
    ('order_ref', 'column', '{order_id, user_id, asset, order_ref}'),
    ('order_ref', 'index', '{order_ref_pkey}'),
    ('later_credit', 'column', '{id, expires_at, remaining, user_id, asset}'),
    ('later_credit', 'index', '{later_credit_pkey}'),
    ('later_credit', 'constraint', '{later_credit_remaining_check}'),
    ('consumer', 'column', '{name}'),
    ('consumer', 'index', '{consumer_pkey}'),
    ('event', 'column', '{entry_id, position, created_at, consumer, user_id}'),
    ('event', 'index', '{event_pkey, event_position}'),
    ('lease', 'column', '{token, acquired_at, expires_at, name_count, name}'),
    ('lease', 'index', '{lease_pkey, lease_by_token}')
  ) shipped (stored, kind, names), pg_catalog.unnest(names::text[]) AS name);
