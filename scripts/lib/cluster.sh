# shellcheck shell=bash
# Throwaway PostgreSQL servers for tests, demos and benchmarks.
#
#   source scripts/lib/cluster.sh
#   cluster_create main                     # init, start, install pg_purse
#   cluster_sql main "SELECT 1"
#   cluster_standby replica main && cluster_start replica
#
# Sourcing this file drops the caller's PG* variables, makes the folder $CLUSTER_ROOT, and takes over the EXIT
# trap, which stops every server and removes the folder; add clean-up of your own with at_exit. Servers run from
# a private copy of PostgreSQL, as "nobody" when the caller is root. They listen on loopback, with the superuser
# and the database "postgres". All state is in files, so the functions also work inside $(...).
#
# With EDITION=sql the servers lack the extension's files, and databases get the SQL edition instead.

PURSE_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib/packages.sh
source "$PURSE_ROOT/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/postgres.sh
source "$PURSE_ROOT/scripts/lib/postgres.sh"

# as_server_user COMMAND...: run a command as the servers' user, in $CLUSTER_ROOT, which that user may write to.
as_server_user() {
  if ((EUID == 0)); then
    env -C "$CLUSTER_ROOT" setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"
  else
    env -C "$CLUSTER_ROOT" "$@"
  fi
}

# quietly COMMAND...: show the command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return 0
  printf 'failed: %s\n%s\n' "$*" "$output" >&2
  return 1
}

# wait_until SECONDS COMMAND...: repeat a command until it succeeds; fail at the deadline.
wait_until() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    if ((SECONDS >= deadline)); then
      echo "timed out after $1 s waiting for: ${*:2}" >&2
      return 1
    fi
    sleep 0.05
  done
}

# free_port: print a TCP port that is not in use, below the range that the kernel gives to outgoing connections.
free_port() {
  local port
  while :; do
    port=$((15000 + SRANDOM % 17000))
    grep -qs ":$(printf %04X "$port") " /proc/net/tcp /proc/net/tcp6 && continue
    mkdir "$CLUSTER_ROOT/.port-$port" 2>/dev/null && break
  done
  echo "$port"
}

# process_gone PID: true once the process has ended, even if nothing has reaped it yet.
process_gone() {
  ! grep -qs '^State:[[:space:]]*[^Z[:space:]]' "/proc/$1/status"
}

# at_exit COMMAND...: run this when the script ends, before the servers stop; the last added runs first.
at_exit() {
  cluster_exit_commands=("${*@Q}" "${cluster_exit_commands[@]}")
}

# install_extension SOURCE PG_CONFIG ROOT: build that source tree, and install it in the copy of PostgreSQL under ROOT.
install_extension() (
  umask 022
  mkdir -p "$1/build"
  quietly flock "$1/build" env -u MAKEFLAGS make -s -j"${JOBS:-$(nproc)}" -C "$1" install PG_CONFIG="$2" DESTDIR="$3"
)

# cluster_stage [PG_CONFIG]: build the extension, install it in a private copy of that PostgreSQL, and print the
# folder of the copy's programs. For the SQL edition the copy stays as it is.
cluster_stage() {
  local pg_config=${1:-$PG_CONFIG} root bin
  root=$CLUSTER_ROOT/.$EDITION-$(cksum <<<"$pg_config" | cut -d' ' -f1)
  if [[ ! -e $root/programs ]]; then
    bin=$(copy_postgres "$pg_config" "$root") || return
    [[ $EDITION == sql ]] || install_extension "$PURSE_ROOT" "$pg_config" "$root" || return
    echo "$bin" >"$root/programs"
  fi
  cat "$root/programs"
}

cluster_dir() { echo "$CLUSTER_ROOT/$1"; }            # the data folder
cluster_log() { echo "$CLUSTER_ROOT/$1.log"; }        # the server's log file
cluster_bin() { cat "$CLUSTER_ROOT/$1.bin"; }         # the folder of its programs
cluster_port() { cat "$CLUSTER_ROOT/$1.port"; }
cluster_pid() { head -n 1 "$CLUSTER_ROOT/$1/postmaster.pid"; }
cluster_conninfo() { echo "host=127.0.0.1 port=$(cluster_port "$1") user=postgres dbname=${2:-postgres}"; }

# cluster_config NAME LINE...: append to postgresql.conf, for the next start or cluster_reload.
cluster_config() {
  printf '%s\n' "${@:2}" >>"$(cluster_dir "$1")/postgresql.conf"
}

# cluster_adopt NAME PROGRAMS: give a port to the data folder that is at $(cluster_dir NAME).
cluster_adopt() {
  echo "$2" >"$CLUSTER_ROOT/$1.bin"
  free_port >"$CLUSTER_ROOT/$1.port"
  cluster_config "$1" "port = $(cluster_port "$1")" "cluster_name = '$1'"
}

# cluster_initdb NAME PROGRAMS [INITDB_OPTION...]: make a stopped server that runs the programs in that folder.
cluster_initdb() {
  # Checksums are on because pg_upgrade needs both sides to agree, and they are the default from version 18.
  quietly as_server_user "$2/initdb" -D "$(cluster_dir "$1")" -U postgres -A trust -E UTF8 --locale=C.UTF-8 \
    --data-checksums --no-sync "${@:3}" || return
  cluster_config "$1" "listen_addresses = '127.0.0.1'" "unix_socket_directories = '$CLUSTER_ROOT'" \
    "timezone = 'UTC'" "log_timezone = 'UTC'"
  [[ $EDITION == sql ]] || cluster_config "$1" "shared_preload_libraries = 'pg_purse'"
  cluster_adopt "$1" "$2"
}

# cluster_init NAME [PG_CONFIG [INITDB_OPTION...]]: make a stopped server with pg_purse preloaded. To run without,
# follow with: cluster_config NAME "shared_preload_libraries = ''"
cluster_init() {
  local bin
  bin=$(cluster_stage "${2:-}") && cluster_initdb "$1" "$bin" "${@:3}"
}

# cluster_start NAME [VARIABLE=VALUE...]: start it, with these in its environment, and wait until it answers.
# A library for LD_PRELOAD must be readable by the servers' user, so put it in $CLUSTER_ROOT.
cluster_start() {
  quietly as_server_user env "${@:2}" "$(cluster_bin "$1")/pg_ctl" start -w -t 300 \
    -D "$(cluster_dir "$1")" -l "$(cluster_log "$1")" && return 0
  tail -n 20 "$(cluster_log "$1")" >&2
  return 1
}

# cluster_ctl NAME ACTION [OPTION...]: run pg_ctl and wait for the result.
cluster_ctl() {
  quietly as_server_user "$(cluster_bin "$1")/pg_ctl" -w -t 300 -D "$(cluster_dir "$1")" "${@:2}"
}

cluster_stop() { cluster_ctl "$1" stop -m "${2:-fast}"; }           # NAME [smart|fast|immediate]
cluster_restart() { cluster_stop "$1" && cluster_start "$@"; }      # NAME [VARIABLE=VALUE...]
cluster_reload() { cluster_ctl "$1" reload; }
cluster_promote() { cluster_ctl "$1" promote; }

# cluster_kill NAME: kill -9 the server and all its processes, and leave it ready for cluster_start.
cluster_kill() {
  local postmaster pid pids
  postmaster=$(cluster_pid "$1") || return 1
  kill -STOP "$postmaster" || return 1 # so that it starts no process that the list would miss
  mapfile -t pids < <(grep -ls "^PPid:[[:space:]]*$postmaster\$" /proc/[0-9]*/status | cut -d/ -f3)
  kill -KILL "${pids[@]}" "$postmaster" 2>/dev/null || true
  for pid in "${pids[@]}" "$postmaster"; do wait_until 60 process_gone "$pid" || return 1; done
  # PostgreSQL takes a dead process that is not reaped yet for a live owner of these.
  rm -f "$(cluster_dir "$1")/postmaster.pid" "$CLUSTER_ROOT/.s.PGSQL.$(cluster_port "$1").lock"
}

# cluster_psql NAME [PSQL_ARGUMENT...]: psql that prints bare values and stops at the first error.
cluster_psql() {
  "$(cluster_bin "$1")/psql" -XAtq -v ON_ERROR_STOP=1 -h 127.0.0.1 -p "$(cluster_port "$1")" -U postgres \
    -d postgres "${@:2}"
}

# cluster_sql NAME SQL [DATABASE]
cluster_sql() {
  cluster_psql "$1" -d "${3:-postgres}" -c "$2"
}

# cluster_true NAME SQL [DATABASE]: succeed if the query gives true. Meant for wait_until.
cluster_true() {
  [[ $(cluster_sql "$@" 2>/dev/null) == t ]]
}

# sql_edition_file: print the path of the SQL edition as it is in the source tree now.
sql_edition_file() {
  local file=$CLUSTER_ROOT/pg_purse.sql
  [[ -s $file ]] || "$PURSE_ROOT/scripts/join-sql" edition "$(purse_version)" >"$file" || return
  echo "$file"
}

purse_version() { sed -n "s/^default_version *= *'\(.*\)'/\1/p" "$PURSE_ROOT/extension/pg_purse.control"; }

# cluster_give NAME DATABASE: hand the database to the role "purse_owner", who is no superuser.
cluster_give() {
  cluster_true "$1" "SELECT true FROM pg_roles WHERE rolname = 'purse_owner'" ||
    cluster_sql "$1" "CREATE ROLE purse_owner LOGIN" || return
  cluster_sql "$1" "ALTER DATABASE \"$2\" OWNER TO purse_owner"
}

# cluster_install NAME [DATABASE]: install $EDITION there. The SQL edition is installed by the database's owner.
cluster_install() {
  local database=${2:-postgres} file
  if [[ $EDITION == sql ]]; then
    file=$(sql_edition_file) && cluster_give "$1" "$database" &&
      cluster_psql "$1" -d "$database" -U purse_owner -f "$file"
  else
    cluster_sql "$1" "CREATE EXTENSION pg_purse" "$database"
  fi
}

# cluster_create NAME [CONFIG_LINE...]: a running server with pg_purse installed in the database "postgres".
cluster_create() {
  cluster_init "$1" && cluster_config "$@" && cluster_start "$1" && cluster_install "$1"
}

# cluster_backup NAME SOURCE [PG_BASEBACKUP_OPTION...]: make a stopped server from a base backup of SOURCE.
cluster_backup() {
  quietly as_server_user "$(cluster_bin "$2")/pg_basebackup" -D "$(cluster_dir "$1")" --checkpoint=fast --no-sync \
    -d "$(cluster_conninfo "$2") application_name=$1" "${@:3}" || return
  cluster_adopt "$1" "$(cluster_bin "$2")"
}

# cluster_standby NAME PRIMARY: make a stopped streaming standby, known to synchronous_standby_names as NAME.
cluster_standby() {
  cluster_backup "$1" "$2" --write-recovery-conf
}

# cluster_use NAME [DATABASE]: point PGHOST, PGPORT, PGUSER, PGDATABASE and PATH at this server.
cluster_use() {
  PGPORT=$(cluster_port "$1")
  PATH=$(cluster_bin "$1"):$PATH
  export PGHOST=127.0.0.1 PGPORT PGUSER=postgres PGDATABASE=${2:-postgres} PATH
}

# cluster_remove NAME: end the server if it runs, and delete it.
cluster_remove() {
  local pid
  # After a crash the file may name a process id that has since gone to another program.
  if pid=$(cluster_pid "$1" 2>/dev/null) && [[ /proc/$pid/cwd -ef $(cluster_dir "$1") ]]; then
    kill -CONT "$pid"
    cluster_ctl "$1" stop -m immediate -t 20 || cluster_kill "$1"
  fi
  rm -rf "$(cluster_dir "$1")" "$CLUSTER_ROOT/$1".{bin,port,log}
}

# The EXIT trap. After a failure, the servers' logs are kept in build/logs.
cluster_cleanup() {
  local status=$? command file
  set +e
  trap '' INT TERM HUP PIPE
  for command in "${cluster_exit_commands[@]}"; do eval "$command"; done
  for file in "$CLUSTER_ROOT"/*.bin; do
    [[ -e $file ]] || continue
    file=$(basename "$file" .bin)
    if ((status != 0)) && [[ -e $(cluster_log "$file") ]]; then
      install -D -m 644 "$(cluster_log "$file")" "$PURSE_ROOT/build/logs/$(basename "$0" .sh)-$file.log"
    fi
    cluster_remove "$file"
  done
  rm -rf "$CLUSTER_ROOT"
  exit "$status"
}

export EDITION=${EDITION:-extension}
if [[ $EDITION != extension && $EDITION != sql ]]; then
  echo "EDITION must be extension or sql, not $EDITION" >&2
  exit 2
fi
need_postgres || exit
for cluster_variable in $(compgen -e -X '!PG[A-Z]*'); do unset "$cluster_variable"; done

cluster_exit_commands=()
CLUSTER_ROOT=$(mktemp -d -t purse.XXXXXX) || exit
trap cluster_cleanup EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 141' PIPE
trap 'exit 143' TERM
((EUID != 0)) || chown nobody "$CLUSTER_ROOT"
# PGHOST names a folder of ours until cluster_use, so that a stray psql cannot reach the machine's own server.
export PGHOST=$CLUSTER_ROOT PSQLRC=/dev/null PGPASSFILE=$CLUSTER_ROOT/pgpass PGGSSENCMODE=disable
