# Copy to .github/workflows/. Runs the job "nightly" of pawl.yaml, and keeps one pull request for it:
#
#   jobs:
#     nightly:
#       prepare: npm update
name: Nightly maintenance

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency:
  group: pawl-nightly

jobs:
  maintain:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # Set up your project's language here.
      - uses: OWNER/pawl@COMMIT # Your copy of pawl, pinned.
        with:
          job: nightly
          max-cost: 10
          max-time: 100m
          deliver: pr
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
