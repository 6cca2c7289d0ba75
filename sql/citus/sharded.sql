-- This follows every other file, so that the shards get all that an update did to the tables.
SELECT purse.end_sharded_update() WHERE purse.is_distributed();
