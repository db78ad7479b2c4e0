#!/usr/bin/env bash
# Builds everything and runs the tests. Arguments go to ctest.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/install-packages.sh
[ -f build/build.ninja ] || cmake --preset release
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --verbose --parallel 2 "$@"
