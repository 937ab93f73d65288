# Copy to .github/workflows/ of any one repository. Makes the same change in each repository listed.
# Start it again with the same name, and each run goes on with its spend.
name: One change in many repositories

on:
  workflow_dispatch:
    inputs:
      name:
        description: Names the runs and their branches
        required: true
      goal:
        description: What to achieve
        required: true

permissions: {}

jobs:
  change:
    strategy:
      fail-fast: false
      max-parallel: 4
      matrix:
        repository: [OWNER/first, OWNER/second]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      # PAWL_TOKEN needs write access to the contents and pull requests of every repository listed.
      - uses: actions/checkout@v6
        with:
          repository: ${{ matrix.repository }}
          token: ${{ secrets.PAWL_TOKEN }}
          persist-credentials: false
      - uses: OWNER/pawl@COMMIT # Your copy of pawl, pinned.
        with:
          name: ${{ inputs.name }}
          goal: ${{ inputs.goal }}
          args: --red-first # Or give `checks` that fail until the change is made.
          max-cost: 5 # For each repository.
          max-time: 45m
          deliver: pr
          token: ${{ secrets.PAWL_TOKEN }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
