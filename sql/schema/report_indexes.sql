-- The indexes that only the views and reports use. A plain order adds a row to none of them.

-- BRIN keeps the first and last date of each range of pages, and a query must read every range that has no summary
-- yet. extension/storage summarises a range when it starts the next. Where it writes through SQL, and after a restore,
-- only vacuum does, so that must not wait for the table to grow by a fifth.
CREATE INDEX entry_time ON purse.entry USING brin (created_at) WITH (pages_per_range = 32);
ALTER TABLE purse.entry SET (autovacuum_vacuum_insert_scale_factor = 0, autovacuum_vacuum_insert_threshold = 50000);

CREATE INDEX entry_order_ref ON purse.entry (order_ref) WHERE order_ref IS NOT NULL;
CREATE INDEX credit_record_clawed ON purse.credit_record (user_id, id, serial) WHERE clawed > 0;
