# shellcheck shell=bash
# Makes private copies of an installed PostgreSQL, so that extensions can be installed without touching the real
# one. PostgreSQL finds its libraries and shared files relative to its own executable, after resolving symbolic
# links. So a copy is the same tree of paths under another root, with real executables and links to all else.

# link_entries FROM TO: link what FROM holds into TO, except for what is there already and any pg_purse files.
link_entries() {
  local entry entries=()
  mkdir -p "$2"
  for entry in "$1"/*; do
    [[ ${entry##*/} == pg_purse* || -e $2/${entry##*/} || ! -e $entry ]] || entries+=("$entry")
  done
  ((${#entries[@]} == 0)) || ln -s -t "$2" "${entries[@]}"
}

# move_prefix PREFIX ROOT PROGRAM...: put ROOT before the folder names that are compiled into these programs.
# conda-forge's builds need this. They are compiled for a long placeholder, which the installer overwrites with the
# real prefix and pads with NULs; the length stays compiled in and defeats the relative look-up.
move_prefix() {
  PREFIX=$1 ROOT=$2 perl -0777 -pi -e 'my $room = length $ENV{ROOT};
    s{(\Q$ENV{PREFIX}\E/(?:bin|lib|share|include|include/server))\0{$room}(?=\0)}{$ENV{ROOT}$1}g' "${@:3}"
}

# copy_postgres PG_CONFIG ROOT: make a copy without pg_purse under ROOT, and print the folder of its programs.
copy_postgres() (
  umask 022
  local pg_config=$1 root=$2 bin share lib pkglib include program
  local copied=(postgres initdb pg_ctl pg_config pg_upgrade)
  { read -r bin && read -r share && read -r lib && read -r pkglib && read -r include; } \
    < <("$pg_config" --bindir --sharedir --libdir --pkglibdir --includedir)

  mkdir -p "$root$bin" "$root${include%/*}"
  cp "${copied[@]/#/$bin/}" "$root$bin" || exit
  for program in "$bin"/{pg_*,psql,pgbench,{create,drop}{db,user},{vacuum,reindex}db}; do
    [[ -e $root$program ]] || ln -s "$program" "$root$program"
  done
  ln -s "$include" "$root$include"
  link_entries "$share/extension" "$root$share/extension"
  link_entries "$share" "$root$share"
  link_entries "$pkglib" "$root$pkglib"
  # Outside Debian, the programs look for their shared libraries in ../lib.
  [[ $lib != "${bin%/*}"/* ]] || link_entries "$lib" "$root$lib"
  [[ ! -d ${bin%/*}/conda-meta ]] || move_prefix "${bin%/*}" "$root" "${copied[@]/#/$root$bin/}"

  if [[ $("$root$bin/pg_config" --pkglibdir) != "$root$pkglib" ]]; then
    echo "cannot make a private copy of the PostgreSQL in $bin: it does not run from another folder" >&2
    exit 1
  fi
  echo "$root$bin"
)
