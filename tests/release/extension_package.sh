#!/usr/bin/env bash
# The extension installs and places an order from the release archive, by make and by pgxn; uninstalling leaves
# nothing behind.
# shellcheck source=tests/lib/release.sh
source "$(dirname "$0")/../lib/release.sh"
need_packages jq pgxnclient unzip

# A PostgreSQL of our own that has never seen pg_purse.
postgres=$CLUSTER_ROOT/target
bin=$(copy_postgres "$PG_CONFIG" "$postgres")
PG_CONFIG=$bin/pg_config
# pgxn asks for sudo unless it can write here.
mkdir -p "$("$PG_CONFIG" --libdir)"
untouched=$(find "$postgres" | sort)

# places_an_order HOW: on a new server of that PostgreSQL.
places_an_order() {
  cluster_initdb shop "$bin"
  tap_is "$1, it places an order" "$(cluster_start shop && cluster_psql shop -c "CREATE EXTENSION pg_purse" \
    -c "SELECT status FROM credit_wallet(42, 10000, 'topup-1')" \
    -c "SELECT status, balance FROM place_order(42, 7000, 'order-1', 'hash')")" $'ok\nok|3000'
  cluster_remove shop
}

# leaves_nothing NAME COMMAND...
leaves_nothing() {
  quietly "${@:2}"
  tap_is "$1" "$(diff <(echo "$untouched") <(find "$postgres" | sort))" ""
}

quietly make -C "$PURSE_ROOT" dist DIST_DIR="$AWAY"
archive=$(echo "$AWAY"/*.zip)
unzip -q "$archive"
source=${archive%.zip}
version=$(jq -r .version "$source/META.json")

tap_is "the archive is named for META.json's version" "${archive##*/}" "pg_purse-$version.zip"
tap_ok "CMake has the same version" grep -F "project(purse VERSION $version " "$source/CMakeLists.txt"
tap_ok "META.json has the fields that PGXN requires" jq -e '
  .name == "pg_purse" and .license == "postgresql" and .["meta-spec"].version == "1.0.0"
  and (.abstract | length > 0) and (.maintainer | length > 0)
  and (.version | test("^[0-9]+\\.[0-9]+\\.[0-9]+$")) and .provides.pg_purse.version == .version' "$source/META.json"
for file in LICENSE $(jq -r '.provides.pg_purse | .file, .docfile' "$source/META.json"); do
  tap_ok "the archive holds $file" test -s "$source/$file"
done

tap_ok "the SQL edition builds with no compiler and no pg_config" make -C "$source" sql-edition CXX=false PG_CONFIG=absent
tap_ok "and the archive holds it" cmp "$source/pg_purse.sql" "$source/build/pg_purse.sql"

export EXTRA_CXXFLAGS='-O0 -g0' # two builds, and only the packaging is in question
tap_ok "the archive builds" make -C "$source"
tap_ok "the archive installs" make -C "$source" install
places_an_order "installed from the archive"
leaves_nothing "make uninstall removes it all" make -C "$source" uninstall

tap_ok "pgxn installs the archive" pgxn install --yes --nosudo --pg_config "$PG_CONFIG" "$archive"
places_an_order "installed by pgxn"
leaves_nothing "pgxn uninstall removes it all" pgxn uninstall --yes --nosudo --pg_config "$PG_CONFIG" "$archive"

tap_done
