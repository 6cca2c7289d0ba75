-- For purse.payments, whose rows are the payees' entries. A plain order adds nothing to it.
CREATE INDEX entry_counterparty ON purse.entry (counterparty, order_id) WHERE counterparty IS NOT NULL;
