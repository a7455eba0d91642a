# shellcheck shell=bash
# What every suite starts with. It puts the built `utf` on PATH, and gives:
#   $checkout, $suite   the repository, and the suite's own folder
#   $scratch            an empty folder that is removed at the end
#   use_tools, check    see below
set -euo pipefail
: "${UTF_BINARY:?start suites through tests/e2e/run}"

suite=$(cd "$(dirname "$0")" && pwd)
checkout=$(cd "$suite/../../.." && pwd)
tools=${UTF_E2E_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/utf-e2e}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
PATH=$(dirname "$UTF_BINARY"):$PATH
unset UTF_PROJECT_DIR

# use_tools NAME=VERSION...: puts these conda-forge packages on PATH, installing them unless the cache has them whole.
use_tools() {
  local prefix
  prefix=$tools/$(IFS=+ && echo "${*//=/-}")
  if [ ! -e "$prefix/.installed" ]; then
    command -v micromamba >/dev/null || { echo "error: micromamba is needed to install $*" >&2; exit 2; }
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" ||
      { echo "error: could not install $*" >&2; exit 2; }
    touch "$prefix/.installed"
  fi
  PATH=$prefix/bin:$PATH
}

# check TITLE COMMAND...: one test, which passes if the command does. Its output is shown only if it fails.
check() {
  local title=$1
  shift
  if "$@" >"$scratch/output" 2>&1; then
    echo "ok     $title" | tee -a "$UTF_E2E_RESULTS"
  else
    echo "FAILED $title" | tee -a "$UTF_E2E_RESULTS"
    awk '{ print "    " $0 }' "$scratch/output"
  fi
}
