#!/bin/sh
# Works on one repository in a fresh shallow clone, and exits with pawl's status. Arguments go to `pawl run`.
#
#   RUN_NAME      names the run; a worker with the same name goes on where an earlier one stopped
#   REPOSITORY    "URL" or "URL BRANCH"
#   REPOSITORIES  in its place, a file of such lines, of which JOB_COMPLETION_INDEX (from 0) picks one
set -eu

refuse() {
  echo "pawl worker: $1" >&2
  exit 2
}

[ -n "${RUN_NAME:-}" ] || refuse "set RUN_NAME."
if [ -z "${REPOSITORY:-}" ]; then
  [ -f "${REPOSITORIES:-}" ] || refuse "set REPOSITORY to a URL, or REPOSITORIES to a file of them."
  index="${JOB_COMPLETION_INDEX:-0}"
  REPOSITORY=$(awk -v wanted="$index" '{ sub(/\r$/, "") } NF && $1 !~ /^#/ && n++ == wanted' "$REPOSITORIES")
  [ -n "$REPOSITORY" ] || refuse "$REPOSITORIES has no repository with index $index."
fi
read -r url branch <<END
$REPOSITORY
END

cd "$(mktemp -d)"
GIT_TERMINAL_PROMPT=0 git clone --quiet --depth 1 ${branch:+--branch "$branch"} -- "$url" repository || exit 1
cd repository
# The container is the sandbox.
exec pawl run --name "$RUN_NAME" --push --no-sandbox --json "$@"
