# shellcheck shell=bash
# What each integration test begins with: a home of its own, and servers on loopback that end with it.
# Its one argument is the folder in which its peer is installed.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
PATH=$here/../../build/bin:$(realpath "$1")/bin:$PATH
HOME=$(mktemp -d)
unset XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_STATE_HOME STILLGREEN_DB KUBECONFIG
cd "$HOME"
servers=()

finish() {
    local status=$? server
    for server in "${servers[@]}"; do kill -KILL -- "-$server" 2>/dev/null || true; done
    wait 2>/dev/null
    if ((status == 0)); then rm -rf "$HOME"; else echo "failed; the logs are in $HOME" >&2; fi
}
trap finish EXIT

# Starts a server in a process group of its own.
start() {
    setsid "$@" >"$1-${#servers[@]}.log" 2>&1 &
    servers+=($!)
}

free_port() { python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'; }

eventually() {
    local end=$((SECONDS + 240))
    until "$@" >last.log 2>&1; do
        ((SECONDS < end)) || { echo "this never came true: $*" >&2; cat last.log >&2; return 1; }
        sleep 1
    done
}

# expect WHAT WANTED FOUND
expect() {
    [[ $3 == *"$2"* ]] || { printf '%s: expected "%s", found "%s"\n' "$1" "$2" "$3" >&2; return 1; }
    echo "ok: $1"
}

# Polls, and prints each lane with its reason.
reasons() {
    stillgreen sync >sync.log || true
    stillgreen status --json | jq -r '[.lanes[] | .id + "=" + .reason] | sort | join(" ")' || true
}
