# Builds the ready-made runtimes that `kumpu export` joins with a game.
name: Runtimes

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux program runs only where the C library is as new as its builder's.
          - { platform: linux, os: ubuntu-22.04 }
          # So that players need not install Microsoft's C++ libraries.
          - { platform: windows, os: windows-2022, config: "build.rustflags = ['-Ctarget-feature=+crt-static']" }
          - { platform: macos, os: macos-15 }
          # This image comes with the NDK, and with ANDROID_NDK_HOME set.
          - { platform: android, os: ubuntu-24.04 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build
        env:
          CARGO_TARGET_DIR: target
          CONFIG: ${{ matrix.config }}
          PLATFORM: ${{ matrix.platform }}
        run: |
          rustup toolchain install 1.93 --profile minimal
          rustup default 1.93
          echo "$CONFIG" >>~/.cargo/config.toml
          ./dev runtime "$PLATFORM"
      - uses: actions/upload-artifact@v4
        with:
          name: runtime-${{ matrix.platform }}
          path: target/debug/runtimes
          if-no-files-found: error

  gather:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/upload-artifact/merge@v4
        with:
          name: runtimes
          pattern: runtime-*
          delete-merged: true
