# shellcheck shell=bash
# A minimal Debian 12 in a folder, to show what a machine with only make and git lacks. It needs root or sudo, and a
# Debian 12 whose apt names the mirror and any proxy.
#
#   bare_create ROOT && bare_checkout ROOT && bare_run ROOT make demo

PURSE_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib/packages.sh
source "$PURSE_ROOT/scripts/lib/packages.sh"

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# in_namespaces COMMAND...: when the command ends, however it does, the kernel drops its mounts and ends its processes.
# The shell stays as their first process, which must reap those that have lost their parent.
in_namespaces() {
  as_root unshare --mount --ipc --pid --fork --kill-child --mount-proc bash -c '"$@"; exit' bare-debian "$@"
}

# can_make_bare_debian: true if it can be done without asking for a password.
can_make_bare_debian() {
  grep -qsx VERSION_CODENAME=bookworm /etc/os-release && { ((EUID == 0)) || sudo -n true; } 2>/dev/null &&
    in_namespaces true 2>/dev/null
}

# debian_sources: print this machine's sources of Debian itself as "URI SUITE", with the release's own first.
debian_sources() {
  # shellcheck disable=SC2016 # apt fills these in
  apt-get indextargets --format '$(REPO_URI) $(CODENAME)' 'Origin: Debian' 'Component: main' |
    grep -E ' bookworm(-updates|-security)?$' | LC_ALL=C sort -u -k 2
}

# bare_folder: make and print a folder to put a ROOT in. /tmp is often too small, or allows no devices.
bare_folder() { mktemp -d -p /var/tmp purse-debian.XXXXXX; }
bare_remove() { as_root rm -rf --one-file-system "$1"; }

# bare_create ROOT
bare_create() {
  local root=$1 sources mirror http_proxy=${http_proxy:-} https_proxy=${https_proxy:-}
  need_packages debootstrap git || return
  sources=$(debian_sources) || { as_root apt-get -qq update; sources=$(debian_sources); }
  read -r mirror _ < <(grep ' bookworm$' <<<"$sources") || { echo "apt has no source of Debian 12" >&2 && return 1; }
  eval "$(apt-config shell http_proxy Acquire::http::Proxy https_proxy Acquire::https::Proxy)"

  echo "Making a minimal Debian 12 in $root..." >&2
  as_root install -d -m 755 "$root" "$root/etc/dpkg/dpkg.cfg.d" || return
  bare_write "$root/etc/dpkg/dpkg.cfg.d/throwaway" <<<force-unsafe-io
  in_namespaces env http_proxy="$http_proxy" https_proxy="$https_proxy" PATH=/usr/sbin:/usr/bin:/sbin:/bin \
    debootstrap --variant=minbase --include=make,git bookworm "$root" "$mirror" | sed '/^I: /d' >&2
  ((PIPESTATUS[0] == 0)) || return

  awk '{ print "deb", $1, $2, "main" }' <<<"$sources" | bare_write "$root/etc/apt/sources.list"
  {
    apt-config dump --no-empty Acquire::{http,https,Check-Date,Check-Valid-Until}
    echo "Acquire::http::Proxy \"$http_proxy\"; Acquire::https::Proxy \"$https_proxy\";"
    echo 'Acquire::Languages "none"; Dpkg::Use-Pty "false";'
  } | bare_write "$root/etc/apt/apt.conf.d/throwaway"
  bare_write "$root/etc/hosts" </etc/hosts
  # The network is this machine's, so no package may start its service.
  printf '#!/bin/sh\nexit 101\n' | bare_write "$root/usr/sbin/policy-rc.d" 755
}

# bare_write FILE [MODE]: from the standard input.
bare_write() { as_root install -m "${2:-644}" /dev/stdin "$1"; }

# bare_checkout ROOT: put the last commit, with its history, in the folder /pg_purse there.
bare_checkout() (
  umask 022
  as_root git init -q "$1/pg_purse" && as_root git -C "$1/pg_purse" fetch -q --update-shallow "$PURSE_ROOT" HEAD &&
    as_root git -C "$1/pg_purse" checkout -q --detach FETCH_HEAD
)

# bare_run ROOT [VARIABLE=VALUE...] COMMAND...: run it as root in that checkout. Of your variables it gets only JOBS.
bare_run() {
  # shellcheck disable=SC2016 # the inner shell expands these
  in_namespaces bash -c 'mount -t proc proc "$1/proc" && mount -t tmpfs shm "$1/dev/shm" && exec unshare --root="$@"' - \
    "$1" --wd=/pg_purse env -i HOME=/root PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive ${JOBS:+"JOBS=$JOBS"} "${@:2}"
}
