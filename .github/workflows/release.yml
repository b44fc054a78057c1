# Builds every wheel on Linux, and tests each on its own system. On a tag, it then publishes them.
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
      - run: .ci/wheel ${{ matrix.target }} ${{ matrix.python }} --no-tests
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}-${{ matrix.python }}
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
    runs-on: ${{ matrix.runner != 'arm' && matrix.runner || vars.ARM_RUNNER || 'ubuntu-24.04-arm' }}
    env:
      UV_PYTHON: cpython-${{ matrix.python == 'abi3' && '3.14' || matrix.python }}-${{ matrix.system }}
      TRY: uv run --no-project python .ci/try-install
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v7
        with:
          name: ${{ matrix.target }}-${{ matrix.python }}
          path: dist
      - uses: astral-sh/setup-uv@v7
      - if: ${{ !startsWith(matrix.target, 'musl') }}
        run: $TRY dist/*.whl
      - if: startsWith(matrix.target, 'musl')
        run: >
          docker run --rm --init --volume "$PWD:/checkout" --workdir /checkout --env UV_PYTHON
          alpine:edge sh -c "apk add procps uv && $TRY dist/*.whl"

  source:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: .ci/run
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
          name: source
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
          name: source
          path: dist
      - run: python .ci/try-install dist/*.tar.gz --tests

  release:
    if: github.event_name == 'push'
    needs: [test, compile-elsewhere]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - &all-files
        uses: actions/download-artifact@v7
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
      - *all-files
      - uses: pypa/gh-action-pypi-publish@release/v1
