#!/usr/bin/env bash
# Signs in to `serve` through a real oauth2-proxy, with oidc-provider as the identity provider.
if ! command -v npm >/dev/null; then
    echo "skipped: single sign-on needs Node.js and npm" >&2
    exit 0
fi
npm ci --prefix "$(dirname "$0")/oidc" --no-audit --no-fund --ignore-scripts >&2 || exit
# shellcheck source=tests/integration/common.sh
. "$(dirname "$0")/common.sh"

provider=http://127.0.0.1:$(free_port) proxy=http://127.0.0.1:$(free_port) server=http://127.0.0.1:$(free_port)
export PROXY_SECRET=proxy-0123456789abcdef
mkdir -p .config/stillgreen
cat >.config/stillgreen/config.yaml <<'YAML'
proxy:
  header: X-Forwarded-Email
  secret: {env: PROXY_SECRET}
  roles: {"*@example.com": viewer, ana@example.com: operator}
YAML
stillgreen report backup failed >/dev/null

start stillgreen serve --listen "${server#http://}"
start node "$here/oidc/provider.js" "${provider##*:}" "$proxy/oauth2/callback"
eventually curl -f "$provider/.well-known/openid-configuration"
OAUTH2_PROXY_BASIC_AUTH_PASSWORD=$PROXY_SECRET start oauth2-proxy --http-address "${proxy#http://}" --upstream "$server" \
    --provider oidc --oidc-issuer-url "$provider" --client-id stillgreen --client-secret client-secret \
    --redirect-url "$proxy/oauth2/callback" --scope 'openid email' --code-challenge-method S256 --email-domain '*' \
    --cookie-secret 0123456789abcdef0123456789abcdef --cookie-secure=false --skip-provider-button \
    --skip-auth-route '^/ping/' --skip-auth-route '^/tags/'
eventually curl -f "$proxy/ping"
eventually curl -f "$server/health"

# as USER CURL_ARGUMENT...: prints the page and then its status, with that user's cookies.
as() { curl -sL -b "$1.jar" -c "$1.jar" -w '\n%{http_code}' "${@:2}"; }
status_as() { as "$@" | tail -n 1; }
form_action() { sed -n 's/.*<form[^>]* action="\([^"]*\)".*/\1/p'; }

# Fills in the provider's login and consent forms, and prints the page that the proxy then leads to.
sign_in() {
    local form
    form=$(as "$1" "$proxy/lanes/backup" | form_action)
    form=$(as "$1" "$form" -d prompt=login -d "login=$1" -d password=any | form_action)
    as "$1" "$form" -d prompt=consent
}
acknowledger() { stillgreen incidents --json | jq -r '.incidents[0].acknowledgedBy' || true; }

expect "a pattern gives a role" "Signed in as <b>bo@example.com</b> · viewer" "$(sign_in bo@example.com)"
expect "a viewer sees no form" "forms: 0" "forms: $(as bo@example.com "$proxy/lanes/backup" | grep -c '<form')"
expect "a viewer cannot acknowledge, even under another's name" 403 \
    "$(status_as bo@example.com "$proxy/lanes/backup/ack" -d note= -H 'X-Forwarded-Email: ana@example.com')"
expect "a viewer reads the API" 200 "$(status_as bo@example.com "$proxy/v1/status")"

expect "a name outranks a pattern" "Signed in as <b>ana@example.com</b> · operator" "$(sign_in ana@example.com)"
expect "another site's form is refused" 403 \
    "$(status_as ana@example.com "$proxy/lanes/backup/ack" -d note= -H 'Origin: https://other.invalid')"
expect "nothing is acknowledged so far" null "$(acknowledger)"
expect "an operator acknowledges" 200 "$(status_as ana@example.com "$proxy/lanes/backup/ack" -d by=bo -H "Origin: $proxy")"
expect "the proxy's name is recorded" ana@example.com "$(acknowledger)"

expect "a user who matches no pattern is told so" "has no role on this server" "$(sign_in eve@example.org)"
for path in / /lanes/backup /v1/status /metrics; do
    expect "and is refused at $path" 403 "$(status_as eve@example.org "$proxy$path")"
done
for url in "$server/" "$proxy/tags/any"; do
    expect "the header alone signs nobody in at $url" 401 "$(status_as nobody "$url" -H 'X-Forwarded-Email: ana@example.com')"
done
expect "a ping needs no sign-in" OK "$(curl -s "$proxy/ping/$(cat .config/stillgreen/ping.key)/backup")"
