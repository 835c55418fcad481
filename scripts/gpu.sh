#!/usr/bin/env bash
# Runs the GPU tests and benchmarks. It needs an NVIDIA GPU, nvcc, g++ and Go.
#
#   scripts/gpu.sh               build, then run everything
#   scripts/gpu.sh build         only build, into .gpu/bin.tar.xz
#   scripts/gpu.sh run [FLAGS]   only run that build, on a machine that need not have Go;
#                                FLAGS, such as -test.run=Crash, replace the default ones
set -euo pipefail
cd "$(dirname "$0")/.."
bin=$(mktemp -d)
trap 'rm -rf "$bin"' EXIT

build() {
  go test -c -ldflags=-s -o "$bin/gputest" ./gputest
  go build -ldflags=-s -o "$bin/" ./cmd/dbgbuf $(go list ./examples/...)
  mkdir -p .gpu
  tar -C "$bin" -cf - . | xz -0 >.gpu/bin.tar.xz
}

run() {
  tar -C "$bin" -xf .gpu/bin.tar.xz
  [ $# -gt 0 ] || set -- -test.v -test.bench=. -test.benchtime=1x
  (cd gputest && DBGBUF_BIN=$bin DBGBUF_REQUIRE_GPU=1 "$bin/gputest" -test.timeout=10m "$@")
}

case ${1:-all} in
  all) build && run ;;
  build) build ;;
  run) run "${@:2}" ;;
  *) echo "usage: $0 [build | run [FLAGS]]" >&2 && exit 2 ;;
esac
