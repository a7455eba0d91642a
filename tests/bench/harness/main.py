"""The command line."""

import argparse
import importlib
import pkgutil
import sys

import checks
from harness import table
from harness.process import BenchError

_SETTINGS = """
environment:
  UTF_BINARY             the binary to measure (default: a release build of this checkout)
  UTF_BENCH_DIR          where suites, peers and results are kept (default: utf-bench in the user's cache folder)
  UTF_BENCH_ROUNDS       timed runs of each side (default: 5)
  UTF_BENCH_SUITES       only these suites, with commas between, such as flask,zod (default: all)
  UTF_BENCH_MODELS       the folder with the five real models of the covering check
  UTF_BENCH_GO_PACKAGES  how many packages `go test -list` compiles, or `all` (default: 36)
  UTF_BENCH_RUN_PATH     the folder of networkx that `run-counts` runs (default: networkx)

exit codes: 0 every target was met, 1 one was missed, 2 a check could not be run
"""


def main() -> int:
    modules = {
        found.name.replace("_", "-"): importlib.import_module(f"checks.{found.name}")
        for found in pkgutil.iter_modules(checks.__path__)
    }
    listing = "".join(f"  {name:22} {(module.__doc__ or '').splitlines()[0]}\n" for name, module in modules.items())
    parser = argparse.ArgumentParser(
        description="Measures utf against its peers on real suites, and prints Markdown tables.",
        epilog=f"checks:\n{listing}{_SETTINGS}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="a check, or the start of several (default: all)")
    wanted = tuple(parser.parse_args().names) or ("",)
    for prefix in wanted:
        if not any(name.startswith(prefix) for name in modules):
            parser.error(f"no check is named {prefix}; choose from {', '.join(modules)}")

    rows: list[table.Row] = []
    broken = False
    for name, module in modules.items():
        if name.startswith(wanted):
            print(f"running {name}", file=sys.stderr)
            try:
                rows.extend(module.run())
            except BenchError as error:
                print(f"error: {name}: {error}", file=sys.stderr)
                broken = True
    print(table.render(rows))
    return 2 if broken else int(any(row.met is False for row in rows))
