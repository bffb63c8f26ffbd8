# For a tag such as v0.1.0: the binary and the VS Code extension of each platform, in a release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A binary needs a C library at least as new as the one that it was built with.
          - { platform: linux-x64, runner: ubuntu-22.04, binary: moonstep }
          - { platform: darwin-arm64, runner: macos-15, binary: moonstep }
          # With the C library inside it, the binary needs nothing installed.
          - platform: win32-x64
            runner: windows-2022
            binary: moonstep.exe
            flags: -C target-feature=+crt-static
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    env:
      BINARY: target/release/${{ matrix.binary }}
      PLATFORM: ${{ matrix.platform }}
      RUSTFLAGS: ${{ matrix.flags }}
      # Threaded dispatch depends on the code that the compiler makes.
      RUSTUP_TOOLCHAIN: 1.95.0
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build --locked --release --package moonstep
      - name: Check that the tag is the version
        run: |
          "$BINARY" -v | grep -F "(Moonstep ${GITHUB_REF_NAME#v})"
          test "v$(node --print 'require("./debugger/vscode/package.json").version')" = "$GITHUB_REF_NAME"
      - run: .ci/check-sibling-calls "$BINARY"
        if: runner.os == 'Linux'
      - run: node .ci/smoke.mjs "$BINARY"
      - name: Package
        run: |
          mkdir dist
          cp "$(debugger/vscode/package "$BINARY")" dist
          cp LICENSE target/release
          tar -czf "dist/moonstep-$PLATFORM.tar.gz" -C target/release "${BINARY##*/}" LICENSE
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum moonstep-* >SHA256SUMS
      - name: Attach the files to the release
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1 ||
            gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md."
          gh release upload "$GITHUB_REF_NAME" --clobber moonstep-* SHA256SUMS
