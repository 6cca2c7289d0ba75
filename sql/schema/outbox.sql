-- The outbox. A verb inserts one event per consumer and movement, in its own transaction, so an event appears
-- exactly when its entry does, however late that commits. Acknowledging deletes it.
--
-- Verbs hold ROW SHARE on purse.consumer from when they read it until they commit. Whoever changes it takes
-- EXCLUSIVE, and so waits for every verb that read the old list.

CREATE TABLE purse.consumer (
  name text COLLATE "C" PRIMARY KEY
);
COMMENT ON TABLE purse.consumer IS 'Internal: the outbox''s subscribers.';
COMMENT ON COLUMN purse.consumer.name IS 'The name given to purse.subscribe.';

CREATE TABLE purse.event (
  entry_id bigint NOT NULL,
  position bigint NOT NULL,
  created_at timestamptz NOT NULL,
  consumer text COLLATE "C" NOT NULL,
  user_id text COLLATE "C" NOT NULL,
  PRIMARY KEY (consumer, entry_id, user_id)
);
CREATE INDEX event_position ON purse.event (consumer, position);

COMMENT ON TABLE purse.event IS 'Internal: the entries that each consumer has yet to acknowledge.';
COMMENT ON COLUMN purse.event.entry_id IS 'The journal entry.';
COMMENT ON COLUMN purse.event.position IS
  'The order of delivery. It is the call''s time in microseconds, raised where needed to rise within a call and a wallet.';
COMMENT ON COLUMN purse.event.created_at IS 'When the entry was booked.';
COMMENT ON COLUMN purse.event.consumer IS 'The subscriber.';
COMMENT ON COLUMN purse.event.user_id IS 'The entry''s user.';
