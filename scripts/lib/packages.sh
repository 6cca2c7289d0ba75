# shellcheck shell=bash
# Installs the Debian packages that a command lacks, and says so.

# need_packages PACKAGE...: install those that are missing, as root or through sudo.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not a Debian system; assuming that the equivalents of these are installed: $*" >&2
    return
  fi
  local package missing=() become_root=()
  for package in "$@"; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    become_root=(sudo)
  fi
  echo "Installing Debian packages${become_root[*]:+ through sudo}: ${missing[*]}" >&2
  local apt=("${become_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
  # One unreachable source fails the update, though the others may well have the packages.
  "${apt[@]}" update </dev/null >&2 || true
  if ! "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >/dev/null; then
    echo "Could not install the packages. As root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
}

# has_server PG_CONFIG: true if it is PostgreSQL 15 or later, with the server and its headers installed.
has_server() {
  local bin headers version
  { read -r bin && read -r headers && read -r _ version; } \
    < <("$1" --bindir --includedir-server --version 2>/dev/null) || return
  [[ -x $bin/postgres && -e $headers/postgres.h ]] && ((${version%%[!0-9]*} >= 15))
}

# need_postgres: export PG_CONFIG as the full path of a pg_config that has a server: the caller's choice, or else the
# one on PATH, or else Debian's PostgreSQL 15.
need_postgres() {
  if [[ -z ${PG_CONFIG:-} ]]; then
    PG_CONFIG=pg_config
    if ! has_server pg_config; then
      need_packages g++ make postgresql-15 postgresql-server-dev-15 || return
      PG_CONFIG=/usr/lib/postgresql/15/bin/pg_config
    fi
  fi
  if ! has_server "$PG_CONFIG"; then
    echo "Set PG_CONFIG to a PostgreSQL 15 or later with its server and headers; $PG_CONFIG is not one." >&2
    return 1
  fi
  command -v c++ >/dev/null && command -v make >/dev/null || need_packages g++ make || return
  PG_CONFIG=$(realpath --no-symlinks "$(command -v "$PG_CONFIG")")
  export PG_CONFIG
}

# pgtap_script: print the path of pgTAP as plain SQL. Debian's copy for PostgreSQL 15 serves every version.
pgtap_script() {
  local script
  script=$("${PG_CONFIG:-pg_config}" --sharedir)/extension/pgtap.sql
  if [[ ! -e $script ]]; then
    need_packages postgresql-15-pgtap || return
    script=/usr/share/postgresql/15/extension/pgtap.sql
  fi
  echo "$script"
}
