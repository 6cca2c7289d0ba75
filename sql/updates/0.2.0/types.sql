ALTER TYPE purse.status ADD VALUE 'unknown_credit';
COMMENT ON TYPE purse.status IS 'How a call ended. purse.require_ok raises a SQLSTATE for each but ok.';
COMMENT ON COLUMN purse.receipt.id IS
  'With ok, the order (place, hold, capture, finish, void, pay) or the journal entry. With duplicate_order, the earlier order.';
COMMENT ON COLUMN purse.receipt.available IS 'The balance less what is on hold, plus the overdraft.';
