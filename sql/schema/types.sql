-- The schema and the types that callers see.

CREATE SCHEMA purse;

-- For the functions that everyone may call. The rest of what is in it is closed one by one.
REVOKE ALL ON SCHEMA purse FROM PUBLIC;
GRANT USAGE ON SCHEMA purse TO PUBLIC;

CREATE TYPE purse.status AS ENUM (
  'ok', 'insufficient_funds', 'unknown_wallet', 'wallet_frozen', 'duplicate_order', 'unknown_order',
  'exceeds_order', 'wrong_order_state', 'unknown_recipient', 'key_conflict', 'stale_version', 'busy',
  'batch_aborted', 'unknown_credit', 'over_limit'
);

CREATE TYPE purse.receipt AS (
  status purse.status,
  id bigint,
  amount bigint,
  balance bigint,
  available bigint,
  version bigint,
  replayed boolean,
  retry_after_ms integer
);
