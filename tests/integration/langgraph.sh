#!/usr/bin/env bash
# Runs the manual's two graphs, and a wrapped node that is interrupted, on the real LangGraph.
# shellcheck source=tests/integration/common.sh
. "$(dirname "$0")/common.sh"
export PYTHONPATH=$here/../../app/python PYTHONDONTWRITEBYTECODE=1
examples=$here/../../docs/examples

said=$(python "$examples/langgraph_replan.py" | sed 's/:.*//' | xargs)
expect "a changed file is planned for again" "planned for staging blocked planned for canary deployed to canary" "$said"

# approve ANSWER...: gives the answers in turn. `edit` changes the file and then says yes.
approve() {
    local answer line
    echo TARGET=staging >deploy.env
    coproc graph { python "$examples/langgraph_approval.py"; }
    exec {from}<&"${graph[0]}" {to}>&"${graph[1]}"
    for answer in "$@"; do
        while read -r line <&"$from"; do
            echo "$line"
            [[ $line != *\? ]] || break
        done
        if [[ $answer == edit ]]; then echo TARGET=production >deploy.env && answer=yes; fi
        echo "$answer" >&"$to"
    done
    cat <&"$from"
}
expect "an approved plan runs" "Deploy to staging? deployed to staging" "$(approve yes | xargs)"
expect "a change during the wait is asked about anew" "Deploy to staging? blocked Deploy to production? refused" \
    "$(approve edit no | sed 's/:.*//' | xargs)"

stillgreen report backup success >/dev/null
expect "an async node keeps its signature" "thread-7 yes" "$(python "$here/interrupted_node.py")"
expect "an interrupt is no failure" "skipped success" \
    "$(stillgreen dump | jq -r 'select(.lane == "agent") | .outcome // empty' | xargs)"
