-- What counts against a limit. The verbs keep each limit's counters; these views say what they should come to.
-- due.sql explains the LATERAL subqueries.

-- Given a user_id that an index could use, the planner may walk that user's whole history. Citus needs one.
CREATE OR REPLACE VIEW purse.entry_by_id AS SELECT id, user_id || '' AS user_id, details FROM purse.entry;
COMMENT ON VIEW purse.entry_by_id IS 'Internal: purse.entry, for looking one up by its id.';

CREATE OR REPLACE VIEW purse.entry_tags AS
SELECT id, user_id, CASE jsonb_typeof(details) WHEN 'object' THEN details ELSE '{}' END || '{"": ""}' AS tags
FROM purse.entry_by_id;
COMMENT ON VIEW purse.entry_tags IS 'Internal: the tags and values that a call matches. A limit without a tag has two empty strings.';

-- An open hold counts in every window, so it comes after all that was paid. The planner cannot reorder joins across a
-- set-returning function in a select list, so it never pairs each call with each of the wallet's limits.
CREATE OR REPLACE VIEW purse.tagged_use AS
SELECT u.*, (jsonb_each_text(placed.tags)).*
FROM (SELECT coalesce(e.order_id, e.id) AS order_id, e.user_id, e.asset, e.version, e.created_at AS paid_at, -e.delta AS paid,
             coalesce(o.refunded, 0) AS refunded, 0::bigint AS held, e.kind = 'capture' AND o.purse_paid_at IS NULL AS undated
      FROM purse.entry e LEFT JOIN LATERAL (
        SELECT DISTINCT ON (o.user_id) o.refunded, o.user_id, o.purse_paid_at FROM purse.order_state o
        WHERE o.id = e.order_id AND o.user_id = e.user_id) o ON o.user_id = e.user_id
      WHERE e.kind IN ('order', 'capture', 'payment', 'transfer_out') AND e.delta < 0
      UNION ALL
      SELECT id, user_id, asset, 9223372036854775807, 'infinity', 0, 0, amount, false
      FROM purse.order_state WHERE state = 'held') u
JOIN LATERAL (
  SELECT DISTINCT ON (e.user_id) e.tags, e.user_id FROM purse.entry_tags e WHERE e.id = u.order_id AND e.user_id = u.user_id
) placed ON placed.user_id = u.user_id;
COMMENT ON VIEW purse.tagged_use IS 'Internal: each payment and open hold, once for each of its tags.';

CREATE OR REPLACE VIEW purse.limit_use AS
SELECT u.order_id, l.user_id, l.asset, l.name, u.version, u.paid_at, u.paid, u.refunded, u.held, u.undated
FROM purse.tagged_use u
JOIN purse.spending_limit l ON l.user_id = u.user_id AND l.asset = u.asset AND l.tag = u.key AND l.value = u.value
WHERE u.paid_at >= l.window_start;
COMMENT ON VIEW purse.limit_use IS 'Internal: what the journal and the open holds say that each limit has counted.';

-- What lapsed holds have released is added up once for a wallet, by tag and value, and not once for each limit.
CREATE OR REPLACE VIEW purse.limits AS
SELECT w.user_id, w.asset, l.name, l.amount,
       least(CASE WHEN now < l.window_end THEN l.spent ELSE 0 END + (l.held - coalesce(l.released, 0)),
             9223372036854775807)::bigint AS used,
       l.every, l.anchor, l.time_zone, nullif(l.tag, '') AS tag, nullif(l.value, '') AS value,
       CASE WHEN now < l.window_end THEN l.window_end
            ELSE purse.period_start(l.anchor, l.every, l.time_zone, purse.period_at(l.anchor, l.every, l.time_zone, now) + 1)
       END AS resets_at
FROM purse.booked_wallet w
CROSS JOIN purse.clock
LEFT JOIN LATERAL (
  SELECT user_id, max(asset) AS asset, jsonb_object_agg(ARRAY[tag, value]::text, held) AS released
  FROM (SELECT o.user_id, o.asset, t.key AS tag, t.value, sum(o.amount) AS held
        FROM purse.booked_order o
        JOIN LATERAL (
          SELECT DISTINCT ON (e.user_id) e.tags, e.user_id FROM purse.entry_tags e WHERE e.id = o.id AND e.user_id = o.user_id
        ) placed ON placed.user_id = o.user_id
        CROSS JOIN jsonb_each_text(placed.tags) t
        WHERE w.due_at <= now AND o.lapsed AND o.user_id = w.user_id AND o.asset = w.asset AND octet_length(t.value) <= 255
        GROUP BY o.user_id, o.asset, t.key, t.value) by_tag
  GROUP BY user_id) lapsed ON lapsed.user_id = w.user_id AND lapsed.asset = w.asset
JOIN LATERAL (
  SELECT DISTINCT ON (l.user_id, l.name) l.user_id, l.name, l.amount, l.spent, l.held, l.window_end, l.every, l.anchor,
         l.time_zone, l.tag, l.value, (lapsed.released -> ARRAY[l.tag, l.value]::text)::numeric AS released
  FROM purse.spending_limit l WHERE l.user_id = w.user_id AND l.asset = w.asset) l ON l.user_id = w.user_id
WHERE w.limits > 0;

COMMENT ON VIEW purse.limits IS 'What each wallet may spend in a window of time, and what it has used, as of now.';
COMMENT ON COLUMN purse.limits.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.limits.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.limits.name IS 'The name that was passed to purse.set_limit.';
COMMENT ON COLUMN purse.limits.amount IS 'The most that used may be for a call to pass.';
COMMENT ON COLUMN purse.limits.used IS 'The matching open holds, and what matching calls have spent in this window, less its refunds.';
COMMENT ON COLUMN purse.limits.every IS 'The length of a window.';
COMMENT ON COLUMN purse.limits.anchor IS 'The start of one window.';
COMMENT ON COLUMN purse.limits.time_zone IS 'Whose calendar the windows follow.';
COMMENT ON COLUMN purse.limits.tag IS 'The key in details that picks the calls. NULL for all calls.';
COMMENT ON COLUMN purse.limits.value IS 'The value that the key must have.';
COMMENT ON COLUMN purse.limits.resets_at IS 'When this window ends.';
