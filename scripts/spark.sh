#!/usr/bin/env bash
# Exports a dataset of eight ranks and queries it with Spark in local mode.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/tools.sh
install_tools spark python=3.12 pyspark openjdk=17

export PATH=$tools/spark/bin:$PATH JAVA_HOME=$tools/spark/lib/jvm SPARK_LOCAL_IP=127.0.0.1
DBGBUF_SPARK=1 DBGBUF_REQUIRE_TOOLS=1 go test -count=1 -v -run TestSpark ./hostread/export
