#!/bin/sh
# Needs the nats CLI, SKILLBUS_URL (nats://) and SKILLBUS_KEY.
set -eu

key_id=$(printf '%s' "$SKILLBUS_KEY" | cut -d _ -f 2)

# Without a password, --user is the connection's token.
nats --server "$SKILLBUS_URL" --user "$SKILLBUS_KEY" --inbox-prefix "_INBOX_$key_id" --timeout 30s \
  request --raw --header "Authorization:Bearer $SKILLBUS_KEY" \
  skills.invoke.get_order_status '{"order_id":"2024052112345678"}'
