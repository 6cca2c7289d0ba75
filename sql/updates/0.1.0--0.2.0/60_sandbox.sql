\ir ../../schema/60_sandbox.sql
