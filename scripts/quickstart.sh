#!/usr/bin/env bash
# Installs missing packages, builds, tunes the first example on device 0 and exports the winner.
# Arguments go to `hnstune tune` in place of that example.
set -euo pipefail
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- examples/first/saxpy.json
scripts/install-packages.sh
cmake --preset release
cmake --build build --target hnstune --parallel "$(nproc)"
build/hnstune probe --brief
build/hnstune tune --device 0 "$@"
build/hnstune export --out configs
cat <<'END'

Next:
  build/hnstune report             # these results as one HTML page
  build/hnstune probe --measure    # what the device can do
  build/hnstune init KERNEL.cl     # start on a kernel of your own
  build/hnstune tune               # all built-in kernels, which takes minutes
The manual starts at docs/README.md.
END
