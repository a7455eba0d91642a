# yaml-language-server: $schema=utf-config.schema.json
# Settings for utf. The values shown are the defaults, unless marked as an example.
# Files in .utf/rules/ are merged over this one, in the order of their names.

contract:
  # A block that scores less is a warning, and blocks its test.
  min_score: 0.85
  # A block that scores less is an error.
  hard_block_below: 0.75

traceability:
  # A whole requirement ID, in place of US-, AC-, REQ-, JIRA-, BUG- and NFR-. For example:
  # requirement_id_pattern: 'SHOP-\d+'
  # The files that define requirements, in place of requirements.md, docs/requirements/ and .utf/requirements/.
  # For example: [specs/*.csv, features/]
  sources: []

check:
  # The rules or groups to apply; empty means all. `utf rule` lists them.
  # With [hollow], utf looks only for tests that cannot fail.
  select: []
  # The rules or groups to leave out.
  ignore: []
  # Files and folders to pass over, written as in .gitignore.
  exclude: []
  # Calls that count as assertions, for helpers that utf cannot follow. For example: [confirm_*, audit.holds]
  assertions: []

registry:
  sqlite_path: .utf/utf.db

reporting:
  report_dir: .utf/reports
  report_filename_prefix: contract
  # How many dated reports are kept. 0 keeps all.
  keep_last_n: 20
  formats: [html, junit, json]
  open_html: false

execution:
  # The time limit of a whole run.
  timeout_seconds: 600
  # How many runs keep their details. 0 keeps all.
  keep_runs: 50
  # Let Maven, Gradle, Go and CMake fetch what a build lacks.
  allow_downloads: false

mutation:
  # With a lower score, `utf mutate` fails.
  minimum_score: 0.7
  # With a lower one, its result is also blocked.
  block_below: 0.5
  timeout_seconds: 300

# The most tests of each kind that `utf generate` writes for one function or route.
scenario_counts:
  happy_path: 5
  negative: 50
  boundary: 20
  edge_case: 1

# Percentages that `utf coverage` compares its figures with. They block nothing.
coverage:
  line_target: 85
  branch_target: 75
  mutation_score_target: 70
