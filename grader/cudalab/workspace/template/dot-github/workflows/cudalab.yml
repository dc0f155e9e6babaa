name: Labs

on: [push, workflow_dispatch]

permissions:
  contents: read

concurrency:
  group: labs-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      # Installing builds the emulator and fetches nvcc, so both are kept, even when a lab fails.
      - id: installed
        uses: actions/cache/restore@v4
        with:
          key: cudalab-ubuntu-24.04-${{ hashFiles('requirements.txt') }}
          path: |
            ~/.venvs/cudalab
            ~/.cache/cudalab
      - name: Install cudalab
        if: steps.installed.outputs.cache-hit != 'true'
        run: |
          python3 -m venv ~/.venvs/cudalab
          ~/.venvs/cudalab/bin/pip install -r requirements.txt
          ~/.venvs/cudalab/bin/cudalab doctor
      - if: steps.installed.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          key: ${{ steps.installed.outputs.cache-primary-key }}
          path: |
            ~/.venvs/cudalab
            ~/.cache/cudalab

      - name: Check the labs
        run: ~/.venvs/cudalab/bin/cudalab ci
