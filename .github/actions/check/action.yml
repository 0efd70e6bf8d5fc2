name: Stillgreen
description: Fail on stale decisions, expired records or an unhealthy snapshot, judged by the clock.
inputs:
  decisions:
    description: A dump, a ledger file or a PostgreSQL URL, whose decisions have to hold.
  records:
    description: A folder of Markdown or a file of records, which have to be valid.
  snapshot:
    description: A snapshot or a file of events, which has to be healthy now.
  program:
    description: The stillgreen command, which an earlier step has installed.
    default: stillgreen
runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/check.sh"'
      env:
        INPUT_DECISIONS: ${{ inputs.decisions }}
        INPUT_RECORDS: ${{ inputs.records }}
        INPUT_SNAPSHOT: ${{ inputs.snapshot }}
        INPUT_PROGRAM: ${{ inputs.program }}
