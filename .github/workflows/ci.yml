name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest]
        node: [20, 22, 24, 26]
        include:
          - os: windows-latest
            node: 22
          - os: macos-latest
            node: 24
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: bash .ci/run
        shell: bash
        env:
          KATAS_IS_FORK: ${{ github.event.repository.fork }}

  solutions-branch:
    needs: check
    if: github.event_name == 'push' && !github.event.repository.fork
    runs-on: ubuntu-latest
    concurrency: solutions-branch
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - name: Start from the published branch, so that commits added to it are noticed
        run: |
          if git show-ref --quiet refs/remotes/origin/solutions; then
            git branch solutions origin/solutions
          fi
      - run: npm run solutions-branch
      - run: git switch solutions && npm test
      - run: git push --force-with-lease origin solutions
