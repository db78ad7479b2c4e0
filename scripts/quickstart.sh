#!/usr/bin/env bash
# Installs missing packages, builds, probes, tunes device 0 and exports. Arguments go to `hnstune tune`.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/install-packages.sh
cmake --preset release
cmake --build build --target hnstune --parallel "$(nproc)"
build/hnstune probe
build/hnstune tune --device 0 "$@"
build/hnstune export --out configs
