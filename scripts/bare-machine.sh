#!/usr/bin/env bash
# Runs a command as on a Debian machine that has only Rust and `cc`: bare-machine.sh cargo xtask test
set -euo pipefail
bare=$(mktemp -d)
trap 'rm -rf "$bare"' EXIT

essential=$(dpkg-query -Wf '${Essential} ${Package}\n' | sed -n 's/^yes //p')
# shellcheck disable=SC2086
dpkg -L $essential binutils gcc | grep -E '^(/usr)?/bin/.' | xargs ln -sft "$bare"
ln -sft "$bare" /usr/bin/{awk,cc} "$(command -v cargo)" "$(command -v rustc)" "$(command -v rustdoc)"
PATH=$bare PEERS=$bare/absent OCL_ICD_VENDORS=$bare/absent "$@"
