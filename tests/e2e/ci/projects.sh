# shellcheck shell=bash
tests=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# copy_project NAME FOLDER: one of tests/fixtures/ci, with the build files that it shares with another project.
copy_project() {
  cp -R "$tests/fixtures/ci/$1/." "$2"
  case $1 in
    java) cp "$tests"/fixtures/runners/java/*.gradle "$2" ;;
    googletest) cp "$tests/examples/shop-googletest/CMakeLists.txt" "$2" ;;
  esac
}
