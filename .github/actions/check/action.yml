name: Stillgreen
description: Fail on stale decisions, expired records, pages past review or an unhealthy snapshot, judged by the clock.
inputs:
  decisions:
    description: A dump, a ledger file or a PostgreSQL URL, whose decisions have to hold.
  records:
    description: A folder of Markdown or a file of records, which have to be valid.
  pages:
    description: A folder of any Markdown, in which no page may be past review. Check out the whole history to date pages by their commits.
  valid-for:
    description: How long after its date a page holds if it does not say itself, as 365d.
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
        INPUT_PAGES: ${{ inputs.pages }}
        INPUT_VALID_FOR: ${{ inputs.valid-for }}
        INPUT_SNAPSHOT: ${{ inputs.snapshot }}
        INPUT_PROGRAM: ${{ inputs.program }}
