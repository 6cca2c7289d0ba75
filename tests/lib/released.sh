# shellcheck shell=bash
# A release, built from git, and the checks that its databases carry on. It is RELEASED_VERSION, or else the last.
# The SQL is in tests/update, with a folder for what only one release has.
# Source it first; it brings in cluster.sh and tap.sh, and skips the test where there is no history to build from.
#
# After a release:
# 1. Name its commit below, and give its features a folder in tests/update. Answers that no release can give are
#    written out in that folder's new_verbs.sql.
# 2. Raise the version in extension/pg_purse.control, META.json (twice), CMakeLists.txt, debian/changelog,
#    extension/storage/catalog.cpp and README.md.
# 3. Start the new version's section in CHANGELOG.md, its folder in sql/updates and its changes_ list. Each update leads
#    straight to the current version, so rename the earlier updates' lists, add the new changes to them and to
#    sql/edition/install.in, and add a list for the version just released.

if [[ -z ${CLUSTER_ROOT:-} ]]; then
  # shellcheck source=scripts/lib/cluster.sh
  source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/cluster.sh"
fi
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"

declare -A released_commits=([0.1.0]=648b0f5 [0.2.0]=bede40a)
RELEASED_VERSION=${RELEASED_VERSION:-0.2.0}

# What an update says. Since 0.2.0 an admin can dump the tables, but not new ones until grant_access is repeated.
update_warning=$'WARNING:  role boss cannot read the new tables, so its pg_dump will fail\n'
update_warning+=$'HINT:  Grant it SELECT on all tables in the schema purse again.\n'
[[ $RELEASED_VERSION != 0.1.0 ]] || update_warning=

if [[ ! -e $PURSE_ROOT/.git ]]; then
  tap_skip "the update from $RELEASED_VERSION" "this is not a git checkout"
  tap_done
fi
need_packages git libkrb5-dev # which 0.2.0's build includes

# released_source: print the folder of that release's source, which keeps its builds from run to run.
released_source() {
  local folder=$PURSE_ROOT/build/pg_purse-$RELEASED_VERSION unpacked
  if [[ ! -d $folder ]]; then
    mkdir -p "$PURSE_ROOT/build" && unpacked=$(mktemp -d "$folder.XXXXXX") || return
    if ! git -C "$PURSE_ROOT" archive --output="$unpacked/source.tar" "${released_commits[$RELEASED_VERSION]}"; then
      echo "This test builds $RELEASED_VERSION from git. In a shallow clone, run git fetch --unshallow first." >&2
      rm -r "$unpacked"
      return 1
    fi
    tar -xf "$unpacked/source.tar" -C "$unpacked" && rm "$unpacked/source.tar" && mv -T "$unpacked" "$folder" ||
      [[ -d $folder ]] || return # another test may have come first
  fi
  echo "$folder"
}

# released_postgres: make a private copy of PostgreSQL with that release installed, and print the folder of its
# programs, for cluster_initdb.
released_postgres() {
  local source bin
  source=$(released_source) && bin=$(copy_postgres "$PG_CONFIG" "$CLUSTER_ROOT/.released") &&
    VARIANT='' EXTRA_CXXFLAGS='-O0 -g0' install_extension "$source" "$PG_CONFIG" "$CLUSTER_ROOT/.released" &&
    echo "$bin"
}

# install_this_release NAME...: `make install` over released_postgres, and restart these servers.
install_this_release() {
  local name
  install_extension "$PURSE_ROOT" "$PG_CONFIG" "$CLUSTER_ROOT/.released" || return
  for name in "$@"; do cluster_restart "$name" || return; done
}

# play NAME DATABASE FILE...: in one session, run the files with these names in tests/update and in the release's folder
# there. Print the answers or the error.
play() {
  local name file files=()
  for name in "${@:3}"; do
    for file in "$PURSE_ROOT"/tests/update/{.,"$RELEASED_VERSION"}/"$name.sql"; do [[ ! -e $file ]] || files+=(-f "$file"); done
  done
  cluster_psql "$1" -d "$2" "${files[@]}" 2>&1
}

# same NAME GOT EXPECTED: tap_is for long texts. Two errors are not the same.
same() {
  if [[ -n $3 && $2 == "$3" && $2 != *"ERROR:  "* ]]; then
    tap_pass "$1"
  else
    tap_fail "$1" "$(diff <(echo "$3") <(echo "$2"))" "$(grep "ERROR:  " <<<"$2")"
  fi
}

# as_replays RECEIPTS: what the same calls must answer the second time.
as_replays() { echo "${1//|f|$'\n'/|t|$'\n'}" | sed '$s/|f|$/|t|/'; }

# without_ids RECEIPTS: ids may differ from one database to the next.
without_ids() { sed -E 's/^([a-z_]+)\|[0-9]+\|/\1|id|/' <<<"$1"; }

declare -A history_of later_of privileges_of

# fill NAME DATABASE: have the release write its history there.
fill() {
  history_of[$2]=$(play "$1" "$2" access user_objects past) && history_of[$2]=$(play "$1" "$2" history) &&
    privileges_of[$2]=$(play "$1" "$2" privileges) && return
  echo "${history_of[$2]}" >&2
  return 1
}

# copied FROM TO: the database TO has what fill wrote to FROM.
copied() {
  history_of[$2]=${history_of[$1]}
  privileges_of[$2]=${privileges_of[$1]}
}

# learn_from NAME DATABASE: let the release itself carry on in a filled database. Its answers are the ones to give.
learn_from() {
  released_before=$(play "$1" "$2" books) && released_later=$(play "$1" "$2" later) &&
    released_after=$(play "$1" "$2" books chores books) && return
  printf '%s\n' "$released_before" "${released_later:-}" "${released_after:-}" >&2
  return 1
}

# check_history NAME DATABASE: what the release wrote, where it has carried on, leaves out nothing that it could store.
check_history() {
  local -A counts=([0.1.0]='9|8|11' [0.2.0]='10|13|15')
  tap_is "its history has every status that spends a key, every verb and every kind of entry" "$(cluster_sql "$1" "
    SELECT count(DISTINCT status), count(DISTINCT verb), (SELECT count(DISTINCT kind) FROM purse.journal)
    FROM purse.requests" "$2")" "${counts[$RELEASED_VERSION]}"
  tap_is "and its books reconcile" "$(grep ^reconcile <<<"$released_before$released_after")" ""
}

# check_carries_on NAME DATABASE CIRCUMSTANCE: a filled database answers its roles as the release would.
check_carries_on() {
  same "$3, the views show the same books" "$(play "$1" "$2" books)" "$released_before"
  same "$3, every old key replays" "$(play "$1" "$2" history)" "$(as_replays "${history_of[$2]}")"
  later_of[$2]=$(play "$1" "$2" later) || true
  same "$3, old orders, holds and credits carry on" "$(without_ids "${later_of[$2]}")" "$(without_ids "$released_later")"
  same "$3, so do the books, reports, events and leases" "$(play "$1" "$2" books chores books)" "$released_after"
  tap_is "$3, no role has lost a privilege" \
    "$(LC_ALL=C comm -23 <(echo "${privileges_of[$2]}") <(play "$1" "$2" privileges))" ""
}

# check_refuses NAME DATABASE CIRCUMSTANCE [STATEMENTS_FIRST]: the new library does nothing on the old schema.
check_refuses() {
  local calls=("place_order('ann', 1, 'too-soon', 'h')" "refund_order('ann', 1, 'too-soon')" "get_wallet('ann')"
    "purse.freeze_wallet('ann')" "purse.acquire_lease('{soon}', '0')") said
  said=$({ echo "${4:-}" && printf 'SELECT * FROM %s;\n' "${calls[@]}"; } |
    cluster_psql "$1" -d "$2" -v ON_ERROR_STOP=0 -v VERBOSITY=verbose 2>&1)
  tap_is "$3, each call raises 55000 with the hint" \
    "$(grep -c "ERROR:  55000: this database has pg_purse $RELEASED_VERSION" <<<"$said") $(
      grep -c '^HINT:  Run ALTER EXTENSION pg_purse UPDATE' <<<"$said")" "${#calls[@]} ${#calls[@]}"
}

# check_new_verbs NAME DATABASE CIRCUMSTANCE: the answers are those written in the release's new_verbs.sql.
check_new_verbs() {
  same "$3, the new verbs work on old credits, holds and orders" "$(play "$1" "$2" access new_verbs)" \
    "$(sed -n 's/^--> //p' "$PURSE_ROOT/tests/update/$RELEASED_VERSION/new_verbs.sql")"
}

# check_owing NAME DATABASE: an updated database, where the release played owing.sql, answers as owing_later.sql says.
check_owing() {
  same "debt and holds on an overdraft that $RELEASED_VERSION left follow today's rules" "$(play "$1" "$2" owing_later)" \
    "$(sed -n 's/^--> //p' "$PURSE_ROOT/tests/update/$RELEASED_VERSION/owing_later.sql")"
}
