-- Closes a pgTAP file: whatever it did, the books must still reconcile.
SELECT is_empty('SELECT * FROM purse.reconcile()', 'the books reconcile');
SELECT * FROM finish();
ROLLBACK;
