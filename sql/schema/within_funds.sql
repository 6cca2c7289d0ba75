-- The last defence against a faulty rule: no call that needs funds may leave less than nothing available.
-- NOT VALID only spares an update from reading the whole journal. Every new row is checked.
ALTER TABLE purse.entry ADD CONSTRAINT entry_within_funds
  CHECK (receipt_available >= 0 OR asked = 0 OR kind NOT IN ('order', 'hold', 'payment', 'transfer_out')) NOT VALID;
