name: tests
on: pull_request
permissions:
  contents: read
env:
  UTF_URL: URL # Write it here: a pull request from a fork gets no repository variables.
jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
      - name: Install utf
        run: cargo install --locked --git "$UTF_URL" utf-lsp
      # Install the project's own dependencies here.
      - name: Run one shard
        run: utf run --shard "$SHARD/2" --junit "shard-$SHARD.xml"
        env:
          SHARD: ${{ matrix.shard }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.xml
  trace:
    needs: test
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Install utf
        run: cargo install --locked --git "$UTF_URL" utf-lsp
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
      - name: Merge the results
        run: utf import 'shard-*.xml'
      - name: Is every requirement verified?
        if: always()
        run: utf trace --format markdown >>"$GITHUB_STEP_SUMMARY"
