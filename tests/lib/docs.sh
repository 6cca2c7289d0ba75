# shellcheck shell=bash
# Reads the pages of the manual.

# code_blocks PAGE LANGUAGE [NUMBER]: the lines of the page's blocks in that language, or of that one alone.
code_blocks() {
  awk -v fence="\`\`\`$2" -v wanted="${3:-0}" '/^```/ { inside = ($0 == fence && (++count == wanted || !wanted)); next } inside' "$1"
}
