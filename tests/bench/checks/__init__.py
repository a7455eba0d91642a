"""One module a check, found by its file's name.

A module's docstring is its line in `run --help`, and its `run()` yields `harness.table.Row`s. Rows that name the same
`Table` are printed together, whichever modules they come from.
"""
