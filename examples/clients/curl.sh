#!/bin/sh
# Needs SKILLBUS_URL (http://) and SKILLBUS_KEY.
set -eu

send() {
  curl --silent --show-error "$SKILLBUS_URL/v1/$1" \
    --header "Authorization: Bearer $SKILLBUS_KEY" \
    --header 'Content-Type: application/json' \
    --data "$2"
  echo
}

reply=$(send invoke/get_order_status '{"order_id":"2024052112345678"}')
printf '%s\n' "$reply"

# With jq: jq -r .meta.request_id
request_id=$(printf '%s' "$reply" | sed 's/.*"request_id":"\([^"]*\)".*/\1/')
send receipt "{\"request_id\":\"$request_id\"}"
