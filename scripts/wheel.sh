#!/usr/bin/env bash
# Makes a wheel that needs only an OpenCL driver, and prints its name: wheel.sh [FOLDER [BUILD]]
# Without BUILD it brings build/ up to date. Its Python tools go into build-tools/, or are those of HNSTUNE_TOOLS.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
out=${1:-$root/dist}
build=${2:-$root/build}
tools=${HNSTUNE_TOOLS:-$root/build-tools}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

{
  if [ $# -lt 2 ]; then
    "$root/scripts/install-packages.sh" python3-venv
    [ -f "$build/build.ninja" ] || cmake -S "$root" --preset release
    cmake --build "$build" --target hnstune hnstune_api --parallel "$(nproc)"
  fi
  if [ ! -x "$tools/bin/auditwheel" ]; then
    python3 -m venv "$tools"
    "$tools/bin/pip" install --quiet --requirement "$root/python/wheel-tools.txt"
  fi

  cp -r "$root"/{pyproject.toml,CMakeLists.txt,README.md,LICENSE,.gitignore,python} "$stage"
  mkdir "$stage/python/hnstune/bin"
  for file in hnstune hnstune-worker libhnstune.so.1; do strip -o "$stage/python/hnstune/bin/$file" "$build/$file"; done
  cp -r "$build/hnstune-capture" "$stage/python/hnstune/bin/"
  # The libraries that go into the wheel take their licences along.
  mkdir "$stage/python/hnstune/licences"
  for library in $(ldd "$build/hnstune" | awk '$2 == "=>" { print $3 }' | xargs realpath | xargs -n 1 basename); do
    package=$(dpkg-query --search "*/$library" | sed -n '1s/:.*//p')
    cp "/usr/share/doc/$package/copyright" "$stage/python/hnstune/licences/$package.txt"
  done
  "$tools/bin/python" -m build --wheel --no-isolation --skip-dependency-check --outdir "$stage/plain" \
    -C wheel.cmake=false -C wheel.platlib=true "$stage"
  # The OpenCL loader must be the machine's own, since its driver is built against it.
  PATH=$tools/bin:$PATH auditwheel repair --exclude libOpenCL.so.1 --zip-compression-level 1 \
    --wheel-dir "$stage/whole" "$stage"/plain/*.whl
} >&2
mkdir -p "$out"
for wheel in "$stage"/whole/*.whl; do
  mv "$wheel" "$out/"
  echo "$out/${wheel##*/}"
done
