#!/bin/sh
# Makes the secrets that are missing, and gives each service its own in its folder of /secrets.
set -eu
cd /secrets

# generate FILE [PREFIX]
generate() {
  [ -s "$1" ] || echo "${2:-}$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')" >"$1"
}

for user in router registry audit gateway executor-*; do
  generate "$user/nats-password"
  cp "$user/nats-password" "/tmp/$user"
done
skillbus broker-config /tmp --out nats/accounts.conf

generate registry/admin-key sb_admin_
generate mesh-key/key
generate grafana/password
generate postgres/password
echo "postgres://skillbus:$(cat postgres/password)@postgres:5432/skillbus" >audit/database-url

# Each image has its own user. What keeps a secret private is that one service mounts it.
chmod 644 ./*/*
