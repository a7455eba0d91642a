name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, platform: linux-x64, binary: utf }
          - { os: ubuntu-22.04-arm, platform: linux-arm64, binary: utf }
          - { os: macos-15-intel, platform: darwin-x64, binary: utf }
          - { os: macos-15, platform: darwin-arm64, binary: utf }
          - { os: windows-2025, platform: win32-x64, binary: utf.exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      PLATFORM: ${{ matrix.platform }}
      BINARY: ${{ matrix.binary }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup override set 1.95.0
      - name: Build the wheel
        run: pip install maturin==1.17.3 && maturin build --release --out dist
      - name: Build the sdist
        if: matrix.platform == 'linux-x64'
        run: maturin sdist --out dist
      - name: Try the wheel
        run: pip install dist/*.whl && utf check tests/examples/shop
      - name: Pack the binary and the extension
        run: |
          binary=$(python -c 'import utf; print(utf.find_binary().as_posix(), end="")')
          mkdir packed && cp "$binary" LICENSE packed
          tar -czf "dist/utf-$PLATFORM.tar.gz" -C packed "$BINARY" LICENSE
          node editors/vscode/build.js --binary "$binary" --target "$PLATFORM" --out "dist/utf-$PLATFORM.vsix"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist/*
  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
