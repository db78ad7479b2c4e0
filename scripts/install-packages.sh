#!/usr/bin/env bash
# Installs whatever is missing of the Debian or Ubuntu packages for the build, and of any named as arguments.
set -euo pipefail
packages=(g++ make cmake ninja-build pkg-config patchelf ocl-icd-opencl-dev opencl-clhpp-headers libsqlite3-dev
  libspdlog-dev libfmt-dev libcli11-dev doctest-dev nlohmann-json3-dev libgmp-dev libxxhash-dev zlib1g-dev
  libboost-dev libeigen3-dev libcpp-httplib-dev libzip-dev python3-pytest python3-numpy python3-jsonschema "$@")
if ! compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null && [ -z "${OCL_ICD_VENDORS:-}${OCL_ICD_FILENAMES:-}" ]; then
  packages+=(pocl-opencl-icd)
fi

missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
done
[ ${#missing[@]} -eq 0 ] && exit 0

echo "Installing ${missing[*]}"
as_root=()
[ "$(id -u)" -eq 0 ] || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
