"""`utf-server`, which takes `--transport`, `--host` and `--port` as `utf mcp` does."""

import sys

from utf._binary import become


def main() -> None:
    become(["mcp", *sys.argv[1:]])


if __name__ == "__main__":
    main()
