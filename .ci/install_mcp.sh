#!/bin/sh
# Installs the reference filesystem and git MCP servers in a folder, for the Python that a sandbox sees.
set -eu
[ ! -e "$1/installed" ] || exit 0
mkdir -p "$1"
npm install --silent --ignore-scripts --prefix "$1" @modelcontextprotocol/server-filesystem@2026.8.31 &
python3 -m pip --python "$(PATH=/usr/local/bin:/usr/bin command -v python3)" install -q --root-user-action ignore --target "$1/python" mcp-server-git==2026.10.19
wait "$!"
chmod -R a+rX "$1"
touch "$1/installed"
