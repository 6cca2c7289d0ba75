#!/usr/bin/env bash
# `make deb` builds a package that dpkg installs in a private root, where it imports a balance and places an order.
# shellcheck source=tests/lib/release.sh
source "$(dirname "$0")/../lib/release.sh"
if ! command -v dpkg >/dev/null; then
  tap_skip "the Debian package" "this is not a Debian system"
  tap_done
fi
need_packages build-essential debhelper miller postgresql-15 postgresql-server-dev-15

git clone -q "file://$PURSE_ROOT" clone
tap_ok "make deb builds" env DEB_BUILD_OPTIONS='noopt nostrip nocheck' DEB_CXXFLAGS_APPEND=-g0 make -C clone deb
tap_is "and leaves the clone clean" "$(git -C clone status --porcelain)" ""
package=$(echo clone/build/deb/postgresql-15-pg-purse_*.deb)
tap_is "the package has the extension's version" "$(dpkg-deb --field "$package" Version)" \
  "$(PURSE_ROOT=clone purse_version)"
tap_like "it depends on the server and the C++ library" "$(dpkg-deb --field "$package" Depends)" \
  'postgresql-15 .*libstdc\+\+6'

root=$CLUSTER_ROOT/target
bin=$(copy_postgres /usr/lib/postgresql/15/bin/pg_config "$root")
mkdir -p "$root"/var/lib/dpkg/{info,updates}
touch "$root/var/lib/dpkg/status"

# The root holds a copy of the server, but no record of any package.
# shellcheck disable=SC2317 # tap_ok and quietly call it
private_dpkg() {
  PATH=$PATH:/usr/sbin:/sbin dpkg --root="$root" --log="$AWAY/dpkg.log" --force-depends --force-not-root "$@"
}

tap_ok "dpkg installs it" private_dpkg --install "$package"
cluster_initdb shop "$bin"
cluster_start shop
cluster_sql shop "CREATE EXTENSION pg_purse"
cluster_use shop
tap_is "its command imports a balance" "$("$root/usr/bin/purse-import" - <<<$'user_id,balance\n42,10000')" \
  "1 credited, 0 already credited, 0 with a zero balance; total 10000"
tap_is "it places an order" "$(cluster_sql shop "SELECT status, balance FROM place_order(42, 7000, 'order-1', 'hash')")" \
  "ok|3000"
cluster_remove shop

quietly private_dpkg --purge postgresql-15-pg-purse
tap_is "purging removes it all" "$(find "$root" -mindepth 1 -name '*purse*')" ""
tap_done
