#!/usr/bin/env bash
# Runs a command beside a throwaway PostgreSQL on loopback, and removes the server afterwards.
#
#   postgres.sh go test ./sweep/... -run Fleet
#
# The command finds the server's URL in RULEPROBE_TEST_POSTGRES, and in RULEPROBE_TEST_POSTGRES_CRASH
# a program that kills the server and starts it again. The server's programs are taken from
# POSTGRES_BIN, from PATH (conda-forge's postgresql), or from where Debian's postgresql puts them.
set -euo pipefail

fail() {
	echo "postgres.sh: $*" >&2
	exit 1
}
[ $# -gt 0 ] || fail "give a command to run"

bin=${POSTGRES_BIN:-}
if [ -z "$bin" ]; then
	initdb=$(command -v initdb || printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -n 1)
	bin=$(dirname "$initdb")
fi
[ -x "$bin/initdb" ] || fail "no PostgreSQL server found; install Debian's or conda-forge's postgresql, or set POSTGRES_BIN"

home=$(mktemp -d /tmp/ruleprobe-postgres.XXXXXX)
as=(env)
control() { (cd "$home" && "${as[@]}" "$bin/pg_ctl" --silent --wait --pgdata data --log log "$@"); }
trap 'control stop --mode immediate 2>/dev/null || true; rm -rf "$home"' EXIT
trap 'exit 130' INT TERM

password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "$password" >"$home/password"
# PostgreSQL refuses to run as root.
if [ "$(id -u)" = 0 ]; then
	as=(setpriv --reuid "$(id -u nobody)" --regid "$(id -g nobody)" --clear-groups)
	chown -R "$(id -u nobody)" "$home"
fi
(cd "$home" && "${as[@]}" "$bin/initdb" --pgdata data --username probe --pwfile password --auth scram-sha-256 \
	--encoding UTF8 --no-locale --no-sync >/dev/null)
printf "listen_addresses = '127.0.0.1'\nunix_socket_directories = ''\n" >>"$home/data/postgresql.conf"

# The ports lie below those that the system hands out, so none is taken while the server restarts.
for try in 1 2 3 4 5 6; do
	[ "$try" -le 5 ] || fail "the server would not start: $(tail -n 5 "$home/log")"
	port=$((15000 + RANDOM % 15000))
	echo "port = $port" >>"$home/data/postgresql.conf"
	if control start 2>/dev/null; then break; fi
done

{
	echo '#!/usr/bin/env bash'
	declare -p home bin as
	declare -f control
	echo 'control stop --mode immediate && sleep 1 && control start'
} >"$home/crash"
chmod +x "$home/crash"

RULEPROBE_TEST_POSTGRES="postgres://probe:$password@127.0.0.1:$port/postgres?sslmode=disable" \
	RULEPROBE_TEST_POSTGRES_CRASH="$home/crash" "$@"
