#!/usr/bin/env bash
# Makes a folder that runs on a machine with an OpenCL driver and no build tools: bundle.sh [FOLDER [BUILD]]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
out=${1:-$root/bundle}
build=${2:-$root/build}

mkdir -p "$out/bin" "$out/lib"
for program in hnstune hnstune-worker; do
  strip -o "$out/bin/$program" "$build/$program"
  # The C and C++ runtimes and the OpenCL loader must be the machine's own, since its driver is built against them.
  ldd "$build/$program" | awk '$2 == "=>" { print $3 }' |
    grep -Ev '/(libc|libm|libdl|librt|libpthread|libstdc\+\+|libgcc_s|libOpenCL)\.so' |
    xargs cp -L -t "$out/lib"
  # shellcheck disable=SC2016  # $ORIGIN is for the dynamic linker
  patchelf --force-rpath --set-rpath '$ORIGIN/../lib' "$out/bin/$program"
done
cp -r "$build/hnstune-capture" "$out/bin/"
cp -r "$root/LICENSE" "$root/examples" "$out/"
echo "$out/bin/hnstune"
