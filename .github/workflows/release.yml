# Builds and tests every wheel. On a tag, it then publishes them as a release of the repository.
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
  wheel:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
        wheel:
          - { python: "3.11", feature: abi3 }
          - { python: "3.11", feature: python }
          - { python: "3.12", feature: python }
          - { python: "3.13", feature: python }
          - { python: "3.14", feature: python }
          - { python: "3.15", feature: python }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.wheel.python }}
      - run: .ci/wheel python ${{ matrix.wheel.feature }}
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}-${{ matrix.wheel.python }}-${{ matrix.wheel.feature }}
          path: dist

  source:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: .ci/run
      - run: .venv/bin/maturin sdist --out dist
      - name: Install the source archive outside the checkout
        working-directory: ${{ runner.temp }}
        run: |
          python -m venv user
          user/bin/pip install "$GITHUB_WORKSPACE"/dist/*.tar.gz
          user/bin/hive-core perft Base+MLP --depth 6 | grep 192353904
      - name: Check that the tag names the version
        if: github.ref_type == 'tag'
        run: ls "dist/hive_core-${GITHUB_REF_NAME#v}.tar.gz"
      - uses: actions/upload-artifact@v6
        with:
          name: source
          path: dist

  publish:
    if: github.event_name == 'push'
    needs: [wheel, source]
    runs-on: ubuntu-24.04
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
