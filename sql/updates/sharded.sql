-- On Citus the changes that follow are made to each node's own tables, and repeated on its shards at the end.
SELECT purse.begin_sharded_update() WHERE purse.is_distributed();
