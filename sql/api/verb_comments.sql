-- What psql says of the verbs. Each edition defines them: sql/extension/verbs.sql, and sql/edition/verbs.sql and wallets.sql.

COMMENT ON FUNCTION @extschema@.place_order(anycompatible, bigint, text, text, text, jsonb, text, bigint) IS
  'Spends from a wallet if it has enough, once per idem_key.';
COMMENT ON FUNCTION @extschema@.place_orders(anycompatiblearray, bigint[], text[], text[], text[], jsonb[], text[], boolean) IS
  'Places up to 10,000 orders and answers in their order.';
COMMENT ON FUNCTION @extschema@.credit_wallet(anycompatible, bigint, text, text, jsonb, timestamptz) IS
  'Adds to a wallet, once per idem_key, and opens it if it is new.';
COMMENT ON FUNCTION @extschema@.refund_order(anycompatible, bigint, text, bigint, jsonb) IS
  'Gives back part of a paid order; by default all that is left.';
COMMENT ON FUNCTION @extschema@.hold_order(anycompatible, bigint, text, text, interval, text, jsonb, text) IS
  'Sets an amount aside until it is captured or voided, or ttl passes.';
COMMENT ON FUNCTION @extschema@.capture_order(anycompatible, bigint, text, bigint) IS
  'Spends a hold, by default all of it, and releases the rest.';
COMMENT ON FUNCTION @extschema@.void_order(anycompatible, bigint, text) IS
  'Releases a hold.';
COMMENT ON FUNCTION @extschema@.transfer_funds(anycompatible, anycompatible, bigint, text, text, jsonb) IS
  'Moves an amount to another user. Returns the sender''s receipt.';
COMMENT ON FUNCTION @extschema@.grant_credit(anycompatible, bigint, text, text, jsonb, text, integer, timestamptz, timestamptz) IS
  'Adds points with terms, and opens the wallet if it is new. The receipt''s id names the grant.';
COMMENT ON FUNCTION @extschema@.revoke_credit(anycompatible, bigint, bigint, text, boolean, jsonb) IS
  'Takes back what is left of a credit; with claw_back, what was spent of it too.';
COMMENT ON FUNCTION @extschema@.finish_order(anycompatible, bigint, bigint, text, jsonb) IS
  'Ends a hold, lapsed or not, at its real cost. What the wallet lacks becomes debt.';
COMMENT ON FUNCTION @extschema@.pay_order(anycompatible, anycompatiblearray, bigint[], text, text, text, jsonb, text) IS
  'One order whose parts go to 1 to 100 payees. Returns the payer''s receipt.';
COMMENT ON FUNCTION @extschema@.refund_payment(anycompatible, bigint, anycompatiblearray, bigint[], text, jsonb) IS
  'Takes parts of a payment back from its payees, and returns them to the payer.';
COMMENT ON FUNCTION purse.adjust_wallet IS
  'Corrects a balance, frozen or not, and records the reason and the role. It takes no more than is available.';
COMMENT ON FUNCTION purse.book_expiries IS
  'Internal: books what is due on one wallet, as far as one call may. False if it is busy, NULL if more is due.';
COMMENT ON FUNCTION @extschema@.get_wallet(anycompatible, text) IS
  'A wallet''s row, or none. What it shows is durable.';
COMMENT ON FUNCTION @extschema@.lock_wallet(anycompatible, text) IS
  'A wallet''s row, or none, held until the transaction ends. Raises PU011 if it is busy.';
COMMENT ON FUNCTION purse.open_wallet IS 'Opens an empty wallet unless there is one, and returns its row.';
COMMENT ON FUNCTION purse.freeze_wallet IS
  'Stops orders, holds, captures and outgoing transfers. Returns the wallet''s row, or none.';
COMMENT ON FUNCTION purse.unfreeze_wallet IS 'Undoes purse.freeze_wallet. Returns the wallet''s row, or none.';
COMMENT ON FUNCTION purse.allow_overdraft IS 'Sets how far a wallet may spend below zero. Returns its row, or none.';
COMMENT ON FUNCTION @extschema@.renew_hold(anycompatible, bigint, bigint, text, interval, jsonb) IS
  'Gives an open hold a new amount, and has it lapse ttl from now.';
COMMENT ON FUNCTION @extschema@.bill_usage(anycompatible, bigint, text, text, text, jsonb, text) IS
  'Charges for work that is already done. What is missing becomes debt.';
COMMENT ON FUNCTION @extschema@.redate_credit(anycompatible, bigint, timestamptz, text, jsonb) IS
  'Moves the expiry of the grants with this id.';
COMMENT ON FUNCTION @extschema@.redate_category(anycompatible, text, timestamptz, text, text, jsonb) IS
  'Moves the expiry of a wallet''s grants of this category.';
COMMENT ON FUNCTION @extschema@.set_allowance(
  anycompatible, text, bigint, text, text, interval, timestamptz, text, bigint, text, integer, timestamptz, jsonb) IS
  'Grants an amount at the start of each period, and tops up the current one.';
