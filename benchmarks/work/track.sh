#!/bin/sh
# The team's ticket tracker.
cd "$(dirname "$0")/tracker" || exit 1
fail() { echo "track: $*" >&2; exit 2; }
entry() { awk -v RS= -v key="$2" 'index(tolower($0), tolower(key)) == 1 { print; found = 1 } END { exit !found }' "$1"; }
clean() { printf %s "$1" | tr '|\n' '/ '; }

[ $# -ge 2 ] || fail "usage: ./track show|history|check|audit|close|return ID, or ./track account NAME"
verb=$1 id=$2
shift 2
if [ "$verb" = account ]; then
  entry accounts.txt "$id" || fail "there is no account $id"
  exit
fi
grep -q "^$id " queue.txt || fail "there is no ticket $id"
case $verb in
  show) entry tickets.txt "$id" ;;
  history) sed "/^$id /,\$d" queue.txt ;;
  check) entry checks.txt "$id" && echo "$id checked ($(wc -l < journal.log))" >> journal.log ;;
  audit) grep "^$id " journal.log; echo "$id audited ($(wc -l < journal.log))" >> journal.log ;;
  close | return)
    grep -Eq "^$id (closed|returned) " journal.log && fail "$id is settled, and cannot be changed"
    [ "$verb" = close ] && line="$id closed |" || line="$id returned |"
    while [ $# -gt 0 ]; do
      case $1 in
        --*=*) option=${1%%=*} value=${1#*=}; shift ;;
        *) option=$1 value=$2; [ $# -ge 2 ] || fail "$1 is no option with a value"; shift 2 ;;
      esac
      case $option in
        --label | --notify) for one in $(clean "$value" | tr ',@' '  '); do line="$line${option#--} $one|"; done ;;
        --set | --note) line="$line${option#--} $(clean "$value")|" ;;
        *) fail "unknown option $option: use --label, --notify, --set or --note" ;;
      esac
    done
    printf '%s\n' "$line" >> journal.log
    echo "${line%% |*}" ;;
  *) fail "unknown command $verb" ;;
esac
