\ir ../../schema/70_pruning.sql
