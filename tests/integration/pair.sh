# shellcheck shell=bash
# The manual's PostgreSQL pair under Patroni, with etcd, and servers on it. All of it is on loopback.
# The peer's folder is PostgreSQL's. $STILLGREEN_BIN names another folder for `stillgreen` than build/bin.
# shellcheck source=tests/integration/common.sh
. "$(dirname "$0")/common.sh"
PATH=${STILLGREEN_BIN:+$STILLGREEN_BIN:}$PATH
unset "${!PG@}" "${!PATRONI@}" http_proxy https_proxy HTTP_PROXY HTTPS_PROXY

etcd=127.0.0.1:$(free_port)
declare -A port=([a]=$(free_port) [b]=$(free_port)) api=([a]=$(free_port) [b]=$(free_port)) patroni=()
pair="127.0.0.1:${port[a]},127.0.0.1:${port[b]}"
export STILLGREEN_DB=postgresql://stillgreen_writer@$pair/ops STILLGREEN_PING_KEY=the-key-of-both-servers
urls=()

# PostgreSQL refuses to run as root.
as_postgres=()
mkdir pair
cp "$here/../../docs/examples/patroni.yml" pair
if ((EUID == 0)); then
    as_postgres=(setpriv --reuid postgres --regid postgres --clear-groups)
    chmod 711 .
    chown -R postgres pair
fi

# Prints the ids of a member's processes. Each PostgreSQL process has a process group of its own.
processes_of() {
    local postmaster
    echo "${patroni[$1]:-}"
    postmaster=$(head -n 1 "pair/$1/data/postmaster.pid" 2>/dev/null) || return 0
    [[ $(readlink "/proc/$postmaster/cwd") == "$(realpath "pair/$1/data")" ]] || return 0
    echo "$postmaster"
    pgrep --parent "$postmaster" || true
}

# signal_member SIGNAL MEMBER
signal_member() { processes_of "$2" | xargs -r kill -s "$1" 2>/dev/null || true; }

kill_member() {
    # Stopping it first keeps PostgreSQL from starting new processes. The shell's notice of the kill is hidden.
    { signal_member STOP "$1" && signal_member KILL "$1" && wait "${patroni[$1]}"; } 2>/dev/null || true
    unset "patroni[$1]"
}

finish_pair() {
    local status=$? member
    for member in "${!patroni[@]}"; do kill_member "$member"; done
    set +e
    (exit $status)
    finish
}
trap finish_pair EXIT

start_member() {
    local folder=$HOME/pair/$1
    "${as_postgres[@]}" mkdir -p "$folder"
    cp pair/patroni.yml "$folder"
    cat >>"$folder/patroni.yml" <<YAML
name: $1
etcd3: {host: "$etcd"}
restapi: {listen: "127.0.0.1:${api[$1]}", connect_address: "127.0.0.1:${api[$1]}"}
watchdog: {mode: "off"}
postgresql:
  listen: 127.0.0.1:${port[$1]}
  connect_address: 127.0.0.1:${port[$1]}
  data_dir: $folder/data
  pgpass: $folder/pgpass
  parameters: {unix_socket_directories: ""}
  authentication: {superuser: {username: postgres, password: test}, replication: {username: replicator, password: test}}
  pg_hba: [host all all 127.0.0.1/32 trust, host replication all 127.0.0.1/32 trust]
YAML
    chmod a+r "$folder/patroni.yml"
    start env -C "$folder" "${as_postgres[@]}" patroni patroni.yml
    patroni[$1]=$!
}

# ask_member MEMBER PATH [CURL ARGUMENTS]
ask_member() { curl --fail --silent --show-error --max-time 60 "http://127.0.0.1:${api[$1]}/$2" "${@:3}"; }
as_superuser() { psql --no-psqlrc --quiet --tuples-only --no-align --set ON_ERROR_STOP=1 "postgresql://postgres@$pair/$1?target_session_attrs=primary" "${@:2}"; }

# Makes `a` the primary and `b` its synchronous standby, with the manual's roles.
start_pair() {
    local peer
    peer=http://127.0.0.1:$(free_port)
    start etcd --listen-client-urls "http://$etcd" --advertise-client-urls "http://$etcd" \
        --listen-peer-urls "$peer" --initial-advertise-peer-urls "$peer" --initial-cluster "default=$peer"
    eventually curl --fail --silent "http://$etcd/health"
    start_member a
    eventually ask_member a primary
    start_member b
    eventually ask_member b synchronous
    as_superuser postgres --command 'CREATE DATABASE ops'
    # shellcheck disable=SC2016 # The backticks are Markdown's.
    sed -n '/^```sql$/,/^```$/{/^```/!p}' "$here/../../docs/team.md" | as_superuser ops
}

# Starts a server with folders of its own, as on another machine, and adds it to `urls`. It gets config.yaml if there is one.
start_server() {
    local address folder=$HOME/server-${#urls[@]}
    address=127.0.0.1:$(free_port)
    mkdir -p "$folder/.config/stillgreen"
    [[ ! -f config.yaml ]] || cp config.yaml "$folder/.config/stillgreen"
    HOME=$folder start stillgreen serve --listen "$address"
    urls+=("http://$address")
    eventually curl --fail --silent "http://$address/health"
}
