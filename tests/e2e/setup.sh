# shellcheck shell=bash
# What every suite starts with. It puts the built `utf` on PATH, and gives:
#   $checkout, $suite   the repository, and the suite's own folder
#   $scratch            an empty folder that is removed at the end
#   use_*, check        see below, and runners/toolchains.sh
set -euo pipefail
: "${UTF_BINARY:?start suites through tests/e2e/run}"

suite=$(cd "$(dirname "$0")" && pwd)
checkout=$(cd "$suite/../../.." && pwd)
source "$suite/../runners/toolchains.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
PATH=$(dirname "$UTF_BINARY"):$PATH
unset UTF_PROJECT_DIR
export UTF_CACHE_DIR=$scratch/.utf-cache

# use_tools NAME=VERSION...: puts these conda-forge packages on PATH, installing them unless the cache has them whole.
use_tools() {
  cached "$(IFS=+ && echo "$*")" install_conda "$@"
  PATH=$prefix/bin:$PATH
}

# use_chromium: sets $CHROMIUM to the browser's path. If none is on PATH, it installs Debian's.
use_chromium() {
  if ! command -v chromium >/dev/null; then
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get --yes -qq -o DPkg::Lock::Timeout=300)
    [ "$(id -u)" -eq 0 ] || apt=(sudo --non-interactive "${apt[@]}")
    { "${apt[@]}" update && "${apt[@]}" install --no-install-recommends chromium fonts-dejavu-core; } >"$scratch/apt" 2>&1 ||
      { cat "$scratch/apt" >&2; echo "error: chromium is not on PATH, and apt could not install it" >&2; exit 2; }
  fi
  CHROMIUM=$(command -v chromium) || { echo "error: apt put no chromium on PATH" >&2; exit 2; }
  export CHROMIUM
}

# use_npm_packages [FOLDER]: installs what the package-lock.json in FOLDER (default: the suite) pins, unless the cache
# has it whole. Their commands go on PATH, and `require` finds them through $NODE_PATH, which is their node_modules.
use_npm_packages() {
  local manifests=("${1:-$suite}"/package{,-lock}.json)
  needs npm
  cached "npm-$({ node --version && cat "${manifests[@]}"; } | git hash-object --stdin)" install_locked_npm "${manifests[@]}"
  export NODE_PATH=$prefix/node_modules
  PATH=$NODE_PATH/.bin:$PATH
}

install_locked_npm() {
  mkdir "$prefix" && cp "$@" "$prefix" &&
    npm ci --prefix "$prefix" --include dev --ignore-scripts --no-audit --no-fund --loglevel error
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
