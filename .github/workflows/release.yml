# Builds the wheels, the program and the WebAssembly package, and tests each on its own system.
# On a tag, it then publishes them.
#
# No job needs a particular runner image. Each takes the latest, but for Linux on Arm, which has no
# such label: there the repository's variable ARM_RUNNER can name a newer one.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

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
        target: &targets
          - linux-x86_64
          - linux-aarch64
          - musl-x86_64
          - musl-aarch64
          - macos-x86_64
          - macos-arm64
          - windows-x86_64
        python: &pythons [abi3, "3.11", "3.12", "3.13", "3.14", "3.14t", "3.15"]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/absolute-links README.md "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "$GITHUB_SHA"
      - run: .ci/wheel ${{ matrix.target }} ${{ matrix.python }} --no-tests
      - uses: actions/upload-artifact@v6
        with:
          name: python-${{ matrix.target }}-${{ matrix.python }}
          path: dist

  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        target: *targets
        python: *pythons
        # `system` is uv's name for the platform. An Arm Mac runs Python for x86-64 under Rosetta.
        include:
          - { target: linux-x86_64, runner: ubuntu-latest, system: linux-x86_64-gnu }
          - { target: linux-aarch64, runner: arm, system: linux-aarch64-gnu }
          - { target: musl-x86_64, runner: ubuntu-latest, system: linux-x86_64-musl }
          - { target: musl-aarch64, runner: arm, system: linux-aarch64-musl }
          - { target: macos-x86_64, runner: macos-latest, system: macos-x86_64-none }
          - { target: macos-arm64, runner: macos-latest, system: macos-aarch64-none }
          - { target: windows-x86_64, runner: windows-latest, system: windows-x86_64-none }
    runs-on: &runner ${{ matrix.runner != 'arm' && matrix.runner || vars.ARM_RUNNER || 'ubuntu-24.04-arm' }}
    env:
      UV_PYTHON: cpython-${{ matrix.python == 'abi3' && '3.14' || matrix.python }}-${{ matrix.system }}
      TRY: uv run --no-project python .ci/try-install
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v7
        with:
          name: python-${{ matrix.target }}-${{ matrix.python }}
          path: dist
      - uses: astral-sh/setup-uv@v7
      - if: ${{ !startsWith(matrix.target, 'musl') }}
        run: $TRY dist/*.whl
      - if: startsWith(matrix.target, 'musl')
        run: >
          docker run --rm --init --volume "$PWD:/checkout" --workdir /checkout --env UV_PYTHON
          alpine:edge sh -c "apk add procps uv && $TRY dist/*.whl"

  program:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux-x86_64, runner: ubuntu-latest, triple: x86_64-unknown-linux-musl }
          - { name: linux-aarch64, runner: arm, triple: aarch64-unknown-linux-musl }
          - { name: macos-x86_64, runner: macos-latest, triple: x86_64-apple-darwin }
          - { name: macos-arm64, runner: macos-latest, triple: aarch64-apple-darwin }
          - { name: windows-x86_64, runner: windows-latest, triple: x86_64-pc-windows-msvc }
    runs-on: *runner
    env:
      NAME: hive-core-uhp-${{ matrix.name }}
      TRIPLE: ${{ matrix.triple }}
      PROGRAM: hive-core-uhp${{ startsWith(matrix.name, 'windows') && '.exe' || '' }}
      CARGO_PROFILE_RELEASE_STRIP: "true"
      # Rust links musl statically by itself. Windows has to be asked.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v6
      - run: rustup target add "$TRIPLE"
      - run: cargo build --release --locked --bin hive-core-uhp --target "$TRIPLE"
      - run: mkdir dist && cp "target/$TRIPLE/release/$PROGRAM" .
      - name: Check that it finds a win
        run: |
          game='Base;;;wS1;bS1 wS1-;wQ -wS1;bQ bS1-;wA1 -wQ;bG1 bQ/;wA2 /wQ;bG2 bQ-;wA1 bS1/;bB1 bQ\;wB1 -wQ;bB2 bG2-'
          printf '%s\n' "newgame $game" "analyze depth 3" | "./$PROGRAM" | grep "winprob 100.0"
      - name: Check that it is static
        if: runner.os == 'Linux'
        run: file "$PROGRAM" | grep -E "static(ally|-pie) linked"
      # An archive keeps the permission to run it.
      - run: tar -czf "dist/$NAME.tar.gz" "$PROGRAM" LICENSE
      - uses: actions/upload-artifact@v6
        with:
          name: program-${{ matrix.name }}
          path: dist

  source:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: .ci/run
      - name: Pack the WebAssembly package, which .ci/run has built and tested
        run: npm pack ./target/wasm/hive-core
      - uses: actions/upload-artifact@v6
        with:
          name: wasm
          path: hive-core-*.tgz
          if-no-files-found: error
      - run: .ci/absolute-links README.md "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "$GITHUB_SHA"
      - run: .venv/bin/maturin sdist --out dist
      - name: Check that the tag names the version
        if: github.ref_type == 'tag'
        run: ls "dist/hive_core-${GITHUB_REF_NAME#v}.tar.gz"
      - name: Test the source archive with the lowest versions of all dependencies
        run: .ci/try-install dist/*.tar.gz --lowest
      - name: Install from a git URL
        run: .ci/try-install "git+file://$PWD" --tests
      - uses: actions/upload-artifact@v6
        with:
          name: python-source
          path: dist

  compile-elsewhere:
    name: Build the source archive with each system's own compiler
    needs: source
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v7
        with:
          name: python-source
          path: dist
      - run: python .ci/try-install dist/*.tar.gz --tests

  release:
    if: github.event_name == 'push'
    needs: [test, program, compile-elsewhere]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

  # Trusted publishing: PyPI accepts this job's identity, so the repository stores no token.
  pypi:
    if: vars.PUBLISH_TO_PYPI == 'true'
    needs: release
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: python-*
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
