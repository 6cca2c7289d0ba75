-- The outbox. A verb inserts one event per consumer and movement, in its own transaction, so an event appears
-- exactly when its entry does, however late that commits. Acknowledging deletes it.
--
-- Verbs hold ROW SHARE on purse.consumer from when they read it until they commit. Whoever changes it takes
-- EXCLUSIVE, and so waits for every verb that read the old list.

CREATE TABLE purse.consumer (
  name text COLLATE "C" PRIMARY KEY
);

CREATE TABLE purse.event (
  entry_id bigint NOT NULL,
  position bigint NOT NULL,
  created_at timestamptz NOT NULL,
  consumer text COLLATE "C" NOT NULL,
  user_id text COLLATE "C" NOT NULL,
  PRIMARY KEY (consumer, entry_id, user_id)
);
CREATE INDEX event_position ON purse.event (consumer, position);
