#!/usr/bin/env bash
# Runs a command with cgo set up to build gorgonia.org/cu against a CUDA toolkit, 12 or 13.
# No driver is needed until the program runs.
#
#   scripts/with-cuda.sh /usr/local/cuda go run -tags cuda ./examples/gorgonia
set -euo pipefail
[ $# -ge 2 ] || { echo "usage: $0 TOOLKIT COMMAND..." >&2 && exit 2; }
root=$(cd "$(dirname "$0")/.." && pwd)
target=$(cd "$1"/targets/*-linux && pwd)
export CGO_CFLAGS="${CGO_CFLAGS:--O2} '-I$root/dbgbuf/gorgonia/include' '-I$target/include' -Wno-deprecated-declarations"
export CGO_LDFLAGS="${CGO_LDFLAGS:-} '-L$target/lib/stubs'"
exec "${@:2}"
