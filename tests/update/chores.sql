-- The rest of what 0.1.0's roles can do.
SET ROLE shop;
SELECT status FROM place_order('ann', 151, 'ann-order', 'h', order_ref => 'A-1');
SELECT status FROM purse.require_ok(place_order('cy', 1, 'chore', purse.body_hash('{}')));
SELECT balance FROM lock_wallet('ann');
SELECT user_id, asset, version, kind, delta FROM purse.poll_events('mailer', 1000) ORDER BY 1, 2, 3;
SELECT array_agg(id) AS ids FROM purse.poll_events('mailer', 1000) WHERE user_id = 'ann' \gset
SELECT purse.ack_events('mailer', :'ids');
SELECT purse.subscribe('auditor');
SELECT purse.unsubscribe('auditor');
SELECT purse.acquire_lease('{nightly}', '0') IS NULL;
SELECT purse.acquire_lease('{weekly}', '0', '1 hour') AS token \gset
SELECT purse.renew_lease(:token, '1 hour');
SELECT purse.pin_lease(:token);
SELECT purse.release_lease(:token);

SET ROLE watcher;
-- The SQL edition has no statistics.
DO $$ BEGIN
  IF EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_purse') THEN
    ASSERT EXISTS (SELECT FROM purse.stats) AND NOT EXISTS (SELECT FROM purse.contention WHERE hot);
  END IF;
END $$;

SET ROLE boss;
SELECT frozen FROM purse.unfreeze_wallet('eve');
SELECT purse.redact('ann');
CALL purse.maintain();
SELECT purse.reset_stats();
SELECT count(*) > 1 FROM purse.cutover_script();
RESET ROLE;
