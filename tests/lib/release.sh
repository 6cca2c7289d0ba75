# shellcheck shell=bash
# What the release tests share. They test the last commit, as a user would get it, in a folder away from the checkout.
set -euo pipefail
# shellcheck source=scripts/lib/cluster.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/cluster.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"

need_packages git
if [[ ! -e $PURSE_ROOT/.git ]]; then
  tap_skip "the release" "this is not a git checkout"
  tap_done
fi

umask 022
unset VARIANT EXTRA_CXXFLAGS
export MAKEFLAGS=-j${JOBS:-$(nproc)}
AWAY=$CLUSTER_ROOT/away
mkdir "$AWAY"
cd "$AWAY"
