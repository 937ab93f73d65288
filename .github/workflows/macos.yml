# Runs the tests on a Mac. It has never run itself, so expect its first runs to find faults.
name: macOS
on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
permissions:
  contents: read
jobs:
  test:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - run: npm test
      - if: ${{ !cancelled() }}
        run: npm run test:long
      - if: ${{ !cancelled() }}
        run: .ci/install-agents && npm run test:agents
