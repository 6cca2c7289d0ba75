# shellcheck shell=bash
# For tests that count work in plans, on the server main.

# plans_of STATEMENT: runs it, and prints each plan under it with its rows and loops.
plans_of() {
  cluster_psql main -c "LOAD 'auto_explain'; SET auto_explain.log_min_duration = 0; SET auto_explain.log_level = notice;
    SET auto_explain.log_nested_statements = on; SET auto_explain.log_analyze = on; SET auto_explain.log_timing = off" \
    -c "$1" 2>&1
}
