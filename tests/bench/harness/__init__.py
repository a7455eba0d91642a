"""What the checks share: suites, tools, timing and tables."""
