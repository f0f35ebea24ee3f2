#!/bin/sh
# Runs a throwaway PostgreSQL on 127.0.0.1:$1 for as long as stdin is open, so that none outlives
# its tests. It prints "ready" and its URL, then "done" after each of these lines:
#   create NAME | drop NAME | stop | start
# With --find, it only prints the folder of PostgreSQL's programs.
set -eu
cd /

# PostgreSQL refuses to run as root.
as_owner=
if [ "$(id -u)" = 0 ]; then
  as_owner="setpriv --reuid=nobody --regid=$(id -g nobody) --clear-groups"
fi

is_recent() {
  version=$($as_owner "$1/initdb" --version 2>/dev/null | sed 's/[^0-9]*\([0-9]*\).*/\1/')
  [ "${version:-0}" -ge 15 ]
}

bin=
# The other programs are beside the real file.
on_path=$(command -v initdb) && on_path=$(dirname "$(realpath "$on_path")")
for candidate in "${on_path:-/none}" /usr/lib/postgresql/*/bin; do
  if [ -z "$bin" ] && is_recent "$candidate"; then bin=$candidate; fi
done
if [ -z "$bin" ]; then
  echo "The tests need PostgreSQL 15 or later: install it, or put its initdb on PATH." >&2
  [ -z "$as_owner" ] || echo "Under root, the user nobody must be able to run it." >&2
  exit 1
fi
if [ "$1" = --find ]; then
  echo "$bin"
  exit
fi

port=$1
password=the-database-password
folder=$(mktemp -d "${TMPDIR:-/tmp}/toolyard-postgres.XXXXXX")
cd "$folder"

[ -z "$as_owner" ] || chown nobody .

run() {
  program=$1
  shift
  $as_owner "$bin/$program" "$@" </dev/null >>log 2>&1 || { cat log >&2; return 1; }
}
control() { run pg_ctl --pgdata=data --wait --timeout=120 "$@"; }
sql() { run psql --no-psqlrc --dbname="$url/postgres" --command="$1"; }

trap '[ ! -e data/postmaster.pid ] || control stop --mode=immediate || :; rm -rf "$folder"' EXIT
trap exit HUP INT PIPE TERM

# The developer's own settings must not reach this server or its clients.
unset $(env | sed -n 's/^\(PG[A-Z]*\)=.*/\1/p')
export LC_ALL=C
url="postgres://toolyard:$password@127.0.0.1:$port"
echo "$password" >password
chmod 644 password
# A language's collation, as most real databases have, shows SQL that counts on another order.
run initdb --pgdata=data --no-sync --username=toolyard --pwfile=password --auth=password \
  --encoding=UTF8 --locale=C --locale-provider=icu --icu-locale=en-US
cat >>data/postgresql.conf <<SETTINGS
listen_addresses = '127.0.0.1'
port = $port
unix_socket_directories = ''
max_connections = 400
shared_buffers = 32MB
dynamic_shared_memory_type = mmap
fsync = off
SETTINGS
control start
echo "ready $url"

while read -r command name; do
  case $command in
    create) sql "CREATE DATABASE $name" ;;
    drop) sql "DROP DATABASE $name WITH (FORCE)" ;;
    stop) control stop --mode=fast ;;
    start) control start ;;
  esac
  echo done
done
