name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install --editable '.[test]'
      - name: The demo, with output redirected, and a clean stop
        run: |
          worm="$RUNNER_TEMP/worm [v2]"
          bouton demo "$worm" > "$RUNNER_TEMP/demo.txt"
          bouton -C "$worm" db backup
          bouton -C "$worm" db stop
          grep -q 'Stopped\.' "$worm/.bouton/neo4j/logs/neo4j.log"
      # Tests that need the real data, which are not in the repository, fail if CI is set.
      - run: env -u CI python -m pytest -n 2 --dist loadfile

  manual:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: make docs
