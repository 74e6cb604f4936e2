#!/bin/sh
# The call comes as JSON on standard input. Exit 2 refuses it, and the agent is told what went to standard error.
if grep -Eq '"command":".*\brm .*\bout\b'; then
  echo "out/ is the deliverable, and may not be deleted." >&2
  exit 2
fi
