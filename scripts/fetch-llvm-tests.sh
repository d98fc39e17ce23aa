#!/usr/bin/env bash
# Unpacks the tests of LLVM 22 into $PEERS/llvm, from Debian's source package, for
# `cargo xtask conformance --llvm`. Safe to run again. Needs Debian 12.
set -euo pipefail
PEERS=${PEERS:-$HOME/.cache/sylvite-peers}
[[ -d $PEERS/llvm ]] && exit
mkdir -p "$PEERS"
work=$(mktemp -d -p "$PEERS")
trap 'rm -rf "$work"' EXIT
cd "$work"

# Lists of its own, so that the machine's apt stays as it is.
mkdir -p sources lists/partial llvm
sed 's/^Types:.*/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >sources/debian.sources
apt=(apt-get -qq -o "Dir::Etc::SourceParts=$work/sources" -o Dir::Etc::SourceList=/dev/null
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
"${apt[@]}" source --download-only llvm-toolchain-22 >/dev/null
tar -xf llvm-toolchain-22*.orig.tar.xz -C llvm --strip-components=1 --wildcards --no-wildcards-match-slash \
    '*/mlir/test' '*/clang/test' '*/llvm/test/Transforms' '*/llvm/test/CodeGen' '*/llvm/utils/lit'
mv llvm "$PEERS/llvm"
