# shellcheck shell=bash
# Makes real test runners ready, each at a pinned version. Source it, and call the use_* of each one that you need.
#
# They change the environment, so a subshell keeps them apart. What they install stays in UTF_E2E_TOOLS, or else in the
# user's cache folder. Python, Node.js, Go, Java, Maven, CMake, a C++ compiler and micromamba must be there already.

tools=${UTF_E2E_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/utf-e2e}
# These runs are too short to repay an optimising compiler.
quick_jvm="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

die() {
  echo "error: $*" >&2
  exit 2
}

needs() {
  local program
  for program; do command -v "$program" >/dev/null || die "$program is needed, and is not on PATH"; done
}

# cached NAME INSTALLER...: sets $prefix to a folder in the cache, which the installer fills unless it is there whole.
cached() {
  prefix=$tools/${1//[^[:alnum:].+]/-}
  shift
  mkdir -p "$tools"
  # Suites run side by side.
  (
    flock 9
    [ ! -e "$prefix/.installed" ] || exit 0
    rm -rf "$prefix"
    "$@" 9>&- && touch "$prefix/.installed"
  ) 9>"$prefix.lock" || die "could not install ${prefix##*/}"
}

install_python() { python3 -m venv "$prefix" && "$prefix/bin/pip" install --quiet "$@"; }
install_go() { GOBIN=$prefix go install "$1"; }

install_node() {
  mkdir "$prefix" && cp package.json "$prefix" && npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund
}

install_conda() {
  needs micromamba
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
}

# use_python NAME==VERSION...: puts a Python that has these packages on PATH.
use_python() {
  needs python3
  cached "$(IFS=+ && echo "$*")" install_python "$@"
  PATH=$prefix/bin:$PATH
}

# use_pytest [NAME==VERSION...]: the same, with pytest.
# shellcheck disable=SC2120
use_pytest() { use_python pytest==9.2.0 "$@"; }

# Gives the project in the working folder the packages that its package.json pins, and puts their programs on PATH.
use_node_modules() {
  needs node npm
  cached "node-$(cksum <package.json | cut -d ' ' -f 1)" install_node
  ln -sfn "$prefix/node_modules" node_modules
  PATH=$prefix/node_modules/.bin:$PATH
}

# The project's pom.xml pins JUnit and the plugins, and Maven fetches them.
use_maven() {
  needs java mvn
  export MAVEN_OPTS="${MAVEN_OPTS-} -Dmaven.repo.local=$tools/maven $quick_jvm"
}

# It runs on the same Java as Maven, which knows the machine's certificates, and not on the one that comes with it.
use_gradle() {
  needs java
  export JAVA_HOME=${JAVA_HOME:-$(dirname "$(dirname "$(readlink -f "$(command -v java)")")")}
  cached gradle-9.2.0 install_conda gradle=9.2.0 openjdk=17
  export GRADLE_USER_HOME=$tools/gradle GRADLE_OPTS=$quick_jvm
  mkdir -p "$GRADLE_USER_HOME"
  echo "org.gradle.jvmargs=$quick_jvm" >"$GRADLE_USER_HOME/gradle.properties"
  PATH=$prefix/bin:$PATH
}

# use_go_program PACKAGE@VERSION
use_go_program() {
  needs go
  cached "$1" install_go "$1"
  PATH=$prefix:$PATH
}

use_gotestsum() { use_go_program gotest.tools/gotestsum@v1.13.0; }
use_go_junit_report() { use_go_program github.com/jstemmer/go-junit-report/v2@v2.1.0; }

# After this, CMake's `find_package(GTest)` finds it.
use_googletest() {
  needs cmake c++
  cached gtest-1.17.0 install_conda gtest=1.17.0 gmock=1.17.0
  export CMAKE_PREFIX_PATH=$prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
}
