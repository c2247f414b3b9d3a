#!/usr/bin/env bash
# Builds planwerk-agent in the action's own checkout, from its lock file.
set -euo pipefail
cd "$(dirname "$0")/../.."

if ! printf '%s\n' v20.19 "$(node --version)" | sort --version-sort --check=quiet; then
  echo "::error::planwerk-agent needs Node 20.19 or newer. Add actions/setup-node before this step."
  exit 1
fi

npm ci --include=dev --ignore-scripts --no-audit --no-fund
node bin/build.js
