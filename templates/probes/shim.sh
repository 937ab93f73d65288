# Sourced by a stand-in that comes first on a check's PATH. It starts the real program so that pawl can hear its results.
name=${0##*/}
shims=${0%/*}
real=$(PATH=${PATH##*"$shims:"} && command -v "$name") || { echo "sh: $name: not found" >&2; exit 127; }

# Node keeps its stand-in for the scripts that a package manager starts, unless a version manager has led back here.
if [ "$name" != node ] || [ "${PAWL_SHIM_PID-}" = $$ ]; then
  case $PATH in *"$shims:"*) PATH=${PATH%%"$shims:"*}${PATH##*"$shims:"} ;; esac
fi
export PAWL_SHIM_PID=$$
[ -n "${PAWL_PROBE_FOLDER-}" ] || exec "$real" "$@"

case $name in
node)
  case ${NODE_OPTIONS-} in *"$PAWL_NODE_OPTION"*) ;; *) export NODE_OPTIONS="$PAWL_NODE_OPTION ${NODE_OPTIONS-}" ;; esac
  ;;
mix)
  [ "${1-}" != test ] || exec elixir -r "$PAWL_ELIXIR_PROBE" -S mix "$@"
  ;;
cargo)
  # With --quiet, the harness prints dots in place of names.
  for arg; do
    shift
    case $arg in -q | --quiet) ;; *) set -- "$@" "$arg" ;; esac
  done
  ;;
go)
  if [ "${1-}" = -C ]; then cd "$2" && shift 2 || exit 1; fi
  [ "${1-}" = test ] || exec "$real" "$@"
  for arg; do
    case $arg in -c | -n | -h | -help | -list* | -bench | -bench=* | -fuzz | -fuzz=*) exec "$real" "$@" ;; esac
  done
  shift
  if [ "${1-}" = -C ]; then cd "$2" && shift 2 || exit 1; fi
  # -count=1 keeps Go from replaying an earlier result. The descriptors carry go's own status out of the pipeline.
  exec 4>&1
  status=$({ {
    PAWL_PROBE_FOLDER= "$real" test -json -count=1 "$@" 2>&1 3>&- 4>&-
    echo $? >&3
  } | NODE_OPTIONS= "$PAWL_NODE" "$PAWL_GO_PROBE" "$@" >&4; } 3>&1)
  exit "$status"
  ;;
*)
  [ -z "${PAWL_PYTHON_PROBE-}" ] || export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$PAWL_PYTHON_PROBE"
  ;;
esac
exec "$real" "$@"
