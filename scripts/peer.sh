#!/bin/sh
# Runs a program that install-peers.sh has installed: peer.sh mlir-opt-20 ARGS, or peer.sh python ARGS.
peers=${PEERS:-$HOME/.cache/sylvite-peers}
PATH=$peers/bin:$peers/venv/bin:$PATH exec "$@"
