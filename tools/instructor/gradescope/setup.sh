#!/usr/bin/env bash
# Gradescope runs this once, when it builds the autograder's image.
set -euo pipefail
cd "${AUTOGRADER_ROOT:-/autograder}/source/async-katas"

if ! node tools/harness/check-node.cjs 2>/dev/null; then
  apt-get update
  apt-get install -y curl ca-certificates
  version=v22.12.0
  archive="node-$version-linux-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/').tar.gz"
  curl -fsSLO "https://nodejs.org/dist/$version/$archive"
  curl -fsSL "https://nodejs.org/dist/$version/SHASUMS256.txt" | grep " $archive$" | sha256sum -c
  tar -xzf "$archive" -C /usr/local --strip-components=1
  hash -r
fi

npm ci
