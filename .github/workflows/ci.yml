name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26.10.0
      - run: rustup update stable
      - name: Let the end-to-end suite give each agent namespaces of its own
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: cargo test --workspace --locked

  binaries:
    if: github.event_name == 'push'
    needs: [check, test]
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, program: eddy }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu, program: eddy }
          - { os: macos-latest, target: aarch64-apple-darwin, program: eddy }
          - { os: macos-latest, target: x86_64-apple-darwin, program: eddy }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, program: eddy.exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: ${{ matrix.program }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable && rustup target add "$TARGET"
      - run: cargo build --release --locked --package eddy-cli --target "$TARGET"
      - run: tar -czf "eddy-$TARGET.tar.gz" README.md LICENSE-APACHE LICENSE-MIT -C "target/$TARGET/release" "$PROGRAM"
      - uses: actions/upload-artifact@v4
        with:
          name: eddy-${{ matrix.target }}
          path: eddy-*.tar.gz

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: binaries
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum eddy-*.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft eddy-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
