name: Test
on:
  push: { branches: [main] }
  pull_request:
permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: { go-version-file: go.mod }
      # Without CI, a test that needs a server or a browser is skipped. .ci/run runs those.
      - run: CI='' go test ./...
        shell: bash

  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with: { args: --offline README.md CONTRIBUTING.md docs }
