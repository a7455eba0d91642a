name: utf
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Install utf
        run: cargo install --locked --git "$UTF_URL" utf-lsp
        env:
          UTF_URL: URL # Write it here: a pull request from a fork gets no repository variables.
      - name: Write the job summary
        run: utf check --since "origin/$GITHUB_BASE_REF" --format summary --exit-zero | sed 's/^/    /' >>"$GITHUB_STEP_SUMMARY"
      - name: Judge new and changed tests
        run: utf check --since "origin/$GITHUB_BASE_REF" --format github
