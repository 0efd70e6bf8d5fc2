#!/bin/sh
# Runs the browser tests of the web pages. The argument is the folder that has the built `stillgreen`.
if ! node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)' 2>/dev/null; then
    echo "This needs Node.js 20"
    [ -z "${STILLGREEN_REQUIRE_NODE-}" ] && exit 77
    exit 1
fi
bin=$1
shift
PATH=$bin:$PATH exec node --test "$@" "$(dirname "$0")/pages.test.js"
