name: pawl
description: Relaunches a coding agent until the checks that pawl runs itself pass

inputs:
  goal:
    description: What to achieve. The default is PROMPT.md, else to make the checks pass.
  checks:
    description: One command a line. The default is pawl.yaml, else what is detected.
  name:
    description: Names the run. A job that is run again under the same name goes on with its spend.
    default: ci-${{ github.run_id }}
  job:
    description: One of the jobs of pawl.yaml. All its runs share one pull request.
  max-cost:
    description: The ceiling in dollars.
  max-time:
    description: The ceiling in time, such as 45m. Keep it below the job's timeout-minutes.
  deliver:
    description: '"pr" pushes and opens a pull request, "push" only pushes, "branch" pushes a fix that is done onto the branch under test, and "none" sends nothing.'
    default: none
  args:
    description: More arguments for `pawl run`, one a line.
  token:
    description: For pushing and for the pull request.
    default: ${{ github.token }}
  working-directory:
    description: Where to run.
    default: .

outputs:
  outcome:
    description: done, already-green, broken, ceiling, stuck, needs-person or interrupted; refused if it could not start
    value: ${{ steps.pawl.outputs.outcome }}
  branch:
    description: The run's branch. Empty when the checks already passed.
    value: ${{ steps.pawl.outputs.branch }}
  commit:
    description: The tip of that branch.
    value: ${{ steps.pawl.outputs.commit }}
  cost:
    description: Dollars, resumes included. Empty when unknown.
    value: ${{ steps.pawl.outputs.cost }}
  pull-request:
    description: The pull request's address.
    value: ${{ steps.pawl.outputs.pull-request }}

runs:
  using: composite
  steps:
    - name: Build pawl
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        npm ci --include=dev --ignore-scripts --no-audit --no-fund
        node scripts/bundle.mjs

    - name: Install the sandbox
      if: runner.os == 'Linux' && runner.environment == 'github-hosted' && !job.container
      shell: bash
      run: |
        sudo apt-get update -qq
        sudo apt-get install -qq bubblewrap
        sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0

    # Inputs arrive as variables, so none is ever read as shell.
    - name: Run pawl
      id: pawl
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PAWL_GOAL: ${{ inputs.goal }}
        PAWL_CHECKS: ${{ inputs.checks }}
        PAWL_NAME: ${{ inputs.name }}
        PAWL_JOB: ${{ inputs.job }}
        PAWL_COST: ${{ inputs.max-cost }}
        PAWL_TIME: ${{ inputs.max-time }}
        PAWL_DELIVER: ${{ inputs.deliver }}
        PAWL_ARGS: ${{ inputs.args }}
        PAWL_TOKEN: ${{ inputs.token }}
      run: |
        echo "tested=$(git rev-parse HEAD)" >>"$GITHUB_OUTPUT"
        args=(run --in-place)
        option() { if [ -n "$2" ]; then args+=("$1$2"); fi; }
        option --name= "$PAWL_NAME"
        option --job= "$PAWL_JOB"
        option --max-cost= "$PAWL_COST"
        option --max-time= "$PAWL_TIME"
        while read -r line; do option --check= "$line"; done <<<"$PAWL_CHECKS"
        while read -r line; do option "" "$line"; done <<<"$PAWL_ARGS"

        case "$PAWL_DELIVER" in
          none) ;;
          push | pr | branch)
            args+=("--${PAWL_DELIVER/branch/push}")
            # git reads the token from a variable, which pawl keeps from the agents that it launches by name.
            n="${GIT_CONFIG_COUNT:-0}"
            export GH_TOKEN="$PAWL_TOKEN" GH_ENTERPRISE_TOKEN="$PAWL_TOKEN" GIT_CONFIG_COUNT=$((n + 1))
            export "GIT_CONFIG_KEY_$n=credential.$GITHUB_SERVER_URL.helper"
            export "GIT_CONFIG_VALUE_$n=!f() { echo username=x-access-token; echo \"password=\$GH_TOKEN\"; }; f"
            ;;
          *)
            echo '::error::deliver must be "pr", "push", "branch" or "none".'
            exit 2
            ;;
        esac
        if [ -n "$PAWL_GOAL" ]; then args+=(-- "$PAWL_GOAL"); fi
        unset PAWL_TOKEN
        exec node "$GITHUB_ACTION_PATH/dist/cli.js" "${args[@]}" 2>&1

    # The lease makes this a fast-forward from the very commit that was tested, or nothing.
    - name: Push the fix onto the branch under test
      id: onto
      if: inputs.deliver == 'branch' && steps.pawl.outputs.outcome == 'done'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PAWL_TESTED: ${{ steps.pawl.outputs.tested }}
        PAWL_COMMIT: ${{ steps.pawl.outputs.commit }}
        PAWL_TOKEN: ${{ inputs.token }}
      run: |
        ref="refs/heads/${GITHUB_HEAD_REF:-$GITHUB_REF_NAME}"
        helper="!f() { echo username=x-access-token; echo \"password=\$PAWL_TOKEN\"; }; f"
        if ! git merge-base --is-ancestor "$PAWL_TESTED" "$PAWL_COMMIT" ||
          ! git -c core.hooksPath=/dev/null -c "credential.$GITHUB_SERVER_URL.helper=$helper" \
            push --force-with-lease="$ref:$PAWL_TESTED" origin "$PAWL_COMMIT:$ref"; then
          echo "::error::The fix was not pushed onto the branch under test, which may have moved. It is on the run's own branch."
          exit 1
        fi
