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
          - { runner: ubuntu-24.04, target: x86_64-linux }
          - { runner: ubuntu-24.04-arm, target: aarch64-linux }
          - { runner: macos-15-intel, target: x86_64-macos }
          - { runner: macos-15, target: aarch64-macos }
          - { runner: windows-2025, target: x86_64-windows }
    runs-on: ${{ matrix.runner }}
    env:
      AWS_LC_SYS_PREBUILT_NASM: 1
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - name: Build
        run: |
          case $TARGET in
            *-linux) binary=$(scripts/build-static) ;;
            *-macos) cargo build --release --locked && binary=target/release/crosslore ;;
            *-windows) cargo build --release --locked && binary=target/release/crosslore.exe ;;
          esac
          echo "BINARY=$binary" >>"$GITHUB_ENV"
      - name: Check that it is this version, and remembers
        run: |
          [[ $("$BINARY" --version) == "crosslore ${GITHUB_REF_NAME#v}" ]]
          export CROSSLORE_HOME=$RUNNER_TEMP/store CROSSLORE_WORKER=off
          "$BINARY" add "We use pnpm"
          [[ $("$BINARY" brief) == *"We use pnpm"* ]]
      - run: scripts/pack "$BINARY" "$TARGET" dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Publish
        run: |
          address=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME
          sed "s|^published=\$|published=$address|" install.sh >dist/install.sh
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
