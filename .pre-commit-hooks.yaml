- id: utf
  name: utf check
  description: Judge the tests in changed files. The first run builds utf, which needs Rust.
  language: python
  entry: utf check
  types_or: [python, ts, tsx, javascript, jsx, java, go, c++]
  require_serial: true
- id: utf-system
  name: utf check
  description: The same, with the utf that is on PATH.
  language: system
  entry: utf check
  types_or: [python, ts, tsx, javascript, jsx, java, go, c++]
  require_serial: true
