#!/usr/bin/env bash
# The action's logic. It runs every check that it was given an input for, writes each report to the
# job's summary, and fails unless all of them pass. What cannot be verified does not pass.
set -uo pipefail
program=${INPUT_PROGRAM:-stillgreen}
summary=${GITHUB_STEP_SUMMARY:-/dev/stdout}
checks=0
failures=0

judge() {
    local title=$1 command=$2 input=$3 status=0 outcome report errors
    [[ -n $input ]] || return 0
    shift 3
    errors=$(mktemp)
    report=$("$program" "$command" --as-of now --format markdown "$@" -- "$input" 2>"$errors") || status=$?
    case $status in
    0) outcome=passed ;;
    1) outcome=failed ;;
    3) outcome='cannot be verified' ;;
    *) outcome='could not be checked' ;;
    esac
    # Users' text goes only into the summary, as text. In the log it could pass for a workflow command.
    {
        printf '# %s: %s\n\n%s\n\n' "$title" "$outcome" "$report"
        sed 's/^/    /' "$errors"
        echo
    } >>"$summary"
    rm -f "$errors"
    checks=$((checks + 1))
    if ((status != 0)); then
        failures=$((failures + 1))
        echo "::error title=Stillgreen::$title: $outcome. The job's summary says why."
    fi
}

judge Decisions stale "${INPUT_DECISIONS:-}"
judge Records validate "${INPUT_RECORDS:-}"
judge Pages validate "${INPUT_PAGES:-}" --pages ${INPUT_VALID_FOR:+--valid-for "$INPUT_VALID_FOR"}
judge Snapshot status "${INPUT_SNAPSHOT:-}"

if ((checks == 0)); then
    echo '::error title=Stillgreen::There is nothing to check. Give decisions, records, pages or snapshot.'
    exit 2
fi
((failures == 0))
