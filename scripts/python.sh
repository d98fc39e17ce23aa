#!/bin/sh
# Runs the Python that install-peers.sh sets up.
exec "${PEERS:-$HOME/.cache/sylvite-peers}/venv/bin/python" "$@"
