# shellcheck shell=bash
# PgBouncer in transaction mode, in front of a throwaway server. Source it after cluster.sh.

need_packages pgbouncer

# pgbouncer_start NAME USERS [SETTING...]: start one for that server and these roles, and set $pgbouncer_port.
# "postgres" may use its console.
pgbouncer_start() {
  local users files=$CLUSTER_ROOT/pgbouncer
  pgbouncer_port=$(free_port)
  files+=-$pgbouncer_port
  read -ra users <<<"postgres $2"
  printf '"%s" ""\n' "${users[@]}" >"$files.users"
  printf '%s\n' "[databases]" "postgres = host=127.0.0.1 port=$(cluster_port "$1")" "[pgbouncer]" \
    "listen_addr = 127.0.0.1" "listen_port = $pgbouncer_port" "unix_socket_dir =" "auth_type = trust" \
    "auth_file = $files.users" "admin_users = postgres" "pool_mode = transaction" "logfile = $files.out" \
    "pidfile = $files.pid" "${@:3}" >"$files.ini"
  chmod a+r "$files".{users,ini}
  quietly as_server_user env PATH="$PATH:/usr/sbin" pgbouncer -d "$files.ini"
  wait_until 60 "$(cluster_bin "$1")/pg_isready" -q -h 127.0.0.1 -p "$pgbouncer_port" -U postgres
  at_exit kill "$(cat "$files.pid")"
}
