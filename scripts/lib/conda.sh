# shellcheck shell=bash
# Finds the software that Debian 12 lacks: PostgreSQL 16 to 18, and libpqxx 7. A variable names a copy that you
# have; without it, a micromamba on PATH fetches one from conda-forge into $PURSE_CONDA_DIR. That folder is outside
# the checkout because the servers' unprivileged user must be able to read it.

PURSE_CONDA_DIR=${PURSE_CONDA_DIR:-/var/tmp/pg_purse-conda-$EUID}

# conda_prefix NAME SPEC...: print the folder of an environment with these packages, creating it on first use.
# Returns 3 if there is none and no micromamba to make it, which callers report as a skip; other failures are 1.
conda_prefix() (
  local prefix=$PURSE_CONDA_DIR/$1
  [[ -d $prefix ]] || command -v micromamba >/dev/null || exit 3
  umask 022
  mkdir -p "$PURSE_CONDA_DIR" || exit 1
  if [[ ! -O $PURSE_CONDA_DIR || -L $PURSE_CONDA_DIR ]]; then
    echo "$PURSE_CONDA_DIR is not a folder of yours; set PURSE_CONDA_DIR to one that is" >&2
    exit 1
  fi
  exec {lock}<"$PURSE_CONDA_DIR" && flock "$lock" || exit 1
  # The history is written last, so an interrupted installation is done again.
  if [[ ! -s $prefix/conda-meta/history ]]; then
    echo "Installing from conda-forge into $prefix: ${*:2}" >&2
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "${@:2}" </dev/null >&2 || exit 1
  fi
  echo "$prefix"
)

# pg_config_for VERSION: print the pg_config of a version such as 18 or 15.8: $PG_CONFIG_18 or $PG_CONFIG_15_8, or else
# Debian's, or conda-forge's.
pg_config_for() {
  local variable=PG_CONFIG_${1/./_} debian=/usr/lib/postgresql/$1 prefix
  if [[ -n ${!variable:-} ]]; then
    echo "${!variable}"
  elif [[ -x $debian/bin/postgres && -e /usr/include/postgresql/$1/server/postgres.h ]]; then
    echo "$debian/bin/pg_config"
  else
    prefix=$(conda_prefix "pg$1" "postgresql=$1") || return
    echo "$prefix/bin/pg_config"
  fi
}

# libpqxx7_prefix: print the prefix of a libpqxx 7: $LIBPQXX7_PREFIX, or conda-forge's.
libpqxx7_prefix() {
  if [[ -n ${LIBPQXX7_PREFIX:-} ]]; then
    echo "$LIBPQXX7_PREFIX"
  else
    conda_prefix pqxx7 'libpqxx>=7,<8'
  fi
}
