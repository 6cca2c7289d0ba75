# shellcheck shell=bash
# Statements on the server main, for the tests of the SQL edition's file.

# as ROLE DATABASE PSQL_ARGUMENT...: prints the rows, or the error.
as() { cluster_psql main -U "$1" -d "$2" -v SHOW_CONTEXT=never "${@:3}" 2>&1 || true; }
owner() { as purse_owner "$@"; }
doctor() { owner "$1" -c "SELECT severity || ': ' || problem FROM purse.doctor()"; }
