#!/usr/bin/env bash
# Checks what `ferry show` prints for a source, with the flags on its SHOW line, against its CHECK lines.
set -euo pipefail
read -ra flags < <(sed -n 's|^// SHOW: ||p' "$1")
ferry show "${flags[@]}" "$1" | FileCheck "$1"
