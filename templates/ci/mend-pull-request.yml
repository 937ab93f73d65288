# Copy to .github/workflows/. When a pull request's checks fail, pawl opens a pull request into it that mends them.
name: Mend a red pull request

on: pull_request

permissions:
  contents: write
  pull-requests: write

concurrency:
  group: pawl-${{ github.event.pull_request.number }}

jobs:
  mend:
    # Never for a fork or Dependabot, which get no secrets, and never for pawl's own branches.
    if: >-
      github.event.pull_request.head.repo.full_name == github.repository
      && github.actor != 'dependabot[bot]'
      && !startsWith(github.head_ref, 'pawl/')
      && !startsWith(github.head_ref, 'pawl-job/')
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0 # So that the agent is shown what the pull request changes.
          persist-credentials: false
      # Set up your project's language here.
      - uses: OWNER/pawl@COMMIT # Your copy of pawl, pinned.
        with:
          goal: make the checks pass
          max-cost: 5
          max-time: 45m
          deliver: pr # Or "branch", to push the fix onto the pull request itself.
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
