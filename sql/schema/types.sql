-- The schema and the types that callers see.

CREATE SCHEMA purse;
COMMENT ON SCHEMA purse IS 'Everything of pg_purse but its verbs.';

-- For the functions that everyone may call. The rest of what is in it is closed one by one.
REVOKE ALL ON SCHEMA purse FROM PUBLIC;
GRANT USAGE ON SCHEMA purse TO PUBLIC;

CREATE TYPE purse.status AS ENUM (
  'ok', 'insufficient_funds', 'unknown_wallet', 'wallet_frozen', 'duplicate_order', 'unknown_order',
  'exceeds_order', 'wrong_order_state', 'unknown_recipient', 'key_conflict', 'stale_version', 'busy',
  'batch_aborted', 'unknown_credit'
);
COMMENT ON TYPE purse.status IS 'How a call ended. purse.require_ok raises a SQLSTATE for each but ok.';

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
COMMENT ON TYPE purse.receipt IS 'A verb''s answer. It is final once the transaction''s commit is acknowledged.';
COMMENT ON COLUMN purse.receipt.status IS 'ok, or why nothing moved.';
COMMENT ON COLUMN purse.receipt.id IS
  'With ok, the order (place, hold, capture, finish, void, pay) or the journal entry. With duplicate_order, the earlier order.';
COMMENT ON COLUMN purse.receipt.amount IS 'What moved or was released; for a decline, what was asked for.';
COMMENT ON COLUMN purse.receipt.balance IS 'The wallet''s balance after the call.';
COMMENT ON COLUMN purse.receipt.available IS 'The balance less what is on hold, plus the overdraft.';
COMMENT ON COLUMN purse.receipt.version IS 'The number of the wallet''s journal entries after the call.';
COMMENT ON COLUMN purse.receipt.replayed IS 'True if this is the stored answer to an earlier call with the key.';
COMMENT ON COLUMN purse.receipt.retry_after_ms IS 'With busy, how long to wait before sending the same key again.';
