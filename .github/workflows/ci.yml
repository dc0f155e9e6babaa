name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    # The oldest system that is supported, and a current one. Neither has nvcc or a GPU.
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-22.04, python: "3.10"}
          - {os: ubuntu-24.04, python: "3.13"}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Keep the tests' Slurm on loopback
        run: sudo sed -i "s/^.*$(hostname).*/127.0.1.1 $(hostname)/" /etc/hosts
      - run: .ci/run

  other-builds:
    strategy:
      fail-fast: false
      matrix:
        build: [asan, tsan, arm64]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - if: matrix.build == 'arm64'
        run: sudo apt-get update && sudo apt-get install -y g++-aarch64-linux-gnu qemu-user
      - run: .ci/other-builds ${{ matrix.build }}
