-- The last defence against a faulty rule: no call that needs funds may leave less than nothing available.
-- NOT VALID only spares an update from reading the whole journal. Every new row is checked.
ALTER TABLE purse.entry ADD CONSTRAINT entry_within_funds CHECK (
  receipt_available >= 0 OR coalesce(purse_growth, asked) <= 0 OR verb = 'bill_usage'
  OR kind NOT IN ('order', 'hold', 'hold_renewal', 'payment', 'transfer_out')) NOT VALID;
