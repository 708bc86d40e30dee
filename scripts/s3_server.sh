#!/bin/bash
# Prints the path of MinIO, the S3 server of the tests and benchmarks. The first call may install it into the cache.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

folder=$CACHE/s3-server
if [ ! -x "$folder/bin/minio" ] && command -v micromamba >/dev/null; then
  echo "Installing minio-server into $folder" >&2
  rm -rf "$folder"
  micromamba create -q -y -p "$folder" --override-channels -c conda-forge 'minio-server>=2025' >&2 || rm -rf "$folder"
fi
PATH=$folder/bin:$PATH command -v minio ||
  die "there is no S3 server to test with: put micromamba on PATH, or MinIO's 'minio' (2025 or later)"
