#!/usr/bin/env bash
# Checks format and lint of all code. Needs a configured build/, clang-format, clang-tidy-22, ruff, mypy and NumPy.
set -euo pipefail
cd "$(dirname "$0")/.."
git ls-files -z '*.cpp' '*.hpp' '*.c' '*.h' | xargs -0 clang-format --dry-run --Werror
ruff check .
ruff format --check .
git ls-files -z '*.py' ':!tests' ':!python' | xargs -0 mypy --strict --ignore-missing-imports --allow-untyped-calls
mypy --strict --ignore-missing-imports python/hnstune
# The build joins each folder into one unit, so third-party headers are parsed once a folder and not once a file.
# Version 22 does not search them too, which more than halves its time.
python3 -c 'import json; print("\n".join(unit["file"] for unit in json.load(open("build/compile_commands.json"))))' |
  xargs -d '\n' -P "$(nproc)" -n 1 clang-tidy-22 -p build --quiet --config-file=.clang-tidy \
    --extra-arg=-Wno-unknown-warning-option --extra-arg=-Wno-deprecated-declarations # GCC 12's stable_sort uses one.
