#!/usr/bin/env bash
# On a minimal Debian 12, `make demo` needs only make and git. The extension builds from the packages that the README
# names, and the Debian package from those that it declares; apt installs that, and it places an order.
# shellcheck source=tests/lib/release.sh
source "$(dirname "$0")/../lib/release.sh"
# shellcheck source=scripts/lib/bare_debian.sh
source "$PURSE_ROOT/scripts/lib/bare_debian.sh"
if ! can_make_bare_debian; then
  tap_skip "a minimal Debian 12" "it needs Debian 12, and root or a sudo that asks for no password"
  tap_done
fi
need_packages debootstrap

folder=$(bare_folder)
at_exit bare_remove "$folder"
root=$folder/bookworm
quietly bare_create "$root"
bare_checkout "$root"

# Only the packages are in question, so each build is the quickest kind.
bare() { bare_run "$root" EXTRA_CXXFLAGS='-O0 -g0' DEB_BUILD_OPTIONS='noopt nostrip' DEB_CXXFLAGS_APPEND=-g0 "$@"; }
apt_get() {
  quietly bare apt-get -y --no-install-recommends -o APT::AutoRemove::RecommendsImportant=false \
    -o APT::AutoRemove::SuggestsImportant=false "$@"
}
mapfile -t minimal < <(bare apt-mark showmanual)

# keep_only PACKAGE...: leave the minimal system, these, and what they depend on. That spares a second system, and a
# second download of LLVM for the server's headers.
keep_only() {
  quietly bare apt-mark auto '?installed'
  quietly bare apt-mark manual "${minimal[@]}"
  apt_get install "$@"
  apt_get autopurge
}

has() { if [[ $(bare dpkg-query --status "$1" 2>&1) == *'ok installed'* ]]; then echo yes; else echo no; fi; }

tap_is "the system starts with no compiler" "$(has gcc)" no
tap_like "make demo places its orders" "$(bare make demo 2>&1 && echo "and succeeds")" \
  '[0-9]+ ok, [0-9]+ insufficient_funds, balance 0.*and succeeds$'
quietly bare make clean
tap_is "make clean removes all that was built" "$(bare git status --porcelain --ignored)" ""

read -ra readme_packages < <(sed -n 's/^sudo apt-get install \([^#]*postgresql-server-dev[^#]*\).*/\1/p' "$root/pg_purse/README.md")
apt_get purge postgresql-15 # apt would keep a server that has a cluster
keep_only "${readme_packages[@]}"
tap_is "the demo's packages are gone again" "$(has cmake) $(has postgresql-15)" "no no"
tap_ok "the extension builds and installs from the README's packages" bare make "$MAKEFLAGS" all install DESTDIR=/tmp/installed

apt_get build-dep ./
built=$(bare make deb 2>&1) || tap_note "$built"
version=$(PURSE_ROOT=$root/pg_purse purse_version)
package=/pg_purse/build/deb/postgresql-15-pg-purse_${version}_$(dpkg --print-architecture).deb
tap_ok "make deb builds a package of the extension's version" test -s "$root$package"
tap_is "with nothing but its Build-Depends" "$(grep '^Installing Debian packages' <<<"$built")" ""
tap_is "building leaves the clone clean" "$(bare git status --porcelain)" ""
tap_like "the package needs the minor release that it was built on" "$(dpkg-deb --field "$root$package" Depends)" \
  "postgresql-15 \(>= $(bare /usr/lib/postgresql/15/bin/pg_config --version | cut -d ' ' -f 2)\)"

keep_only "$package" miller
tap_is "it installs with the server, and needs no compiler" "$(has postgresql-15) $(has gcc)" "yes no"
# Debian's own server, on its socket inside that system only.
tap_is "it imports a balance and places an order" "$(bare runuser -u postgres -- env -C / bash -es 2>&1 <<'SCRIPT'
pg_conftool 15 main set listen_addresses ''
pg_ctlcluster 15 main start
psql -Xqc "CREATE EXTENSION pg_purse"
purse-import - <<<$'user_id,balance\n42,10000'
psql -XAtc "SELECT status, balance FROM place_order(42, 7000, 'order-1', 'hash')"
pg_ctlcluster 15 main stop
SCRIPT
)" $'1 credited, 0 already credited, 0 with a zero balance; total 10000\nok|3000'

apt_get purge postgresql-15-pg-purse
tap_is "purging removes it all" "$(bare find /usr -name '*purse*')" ""
tap_done
