#!/usr/bin/env bash
# on.sh DEVICE TARGET COMMAND...: runs a command on `opencl`, or on a back end's test driver with that
# target. Without an OpenCL device, the two that need one are skipped.
set -euo pipefail

build=$(dirname "$(dirname "$(command -v ferry)")")
drivers=$build/tests/vendors
export FERRY_DEVICE=$1 TEST_DRIVER_TARGET=$2
shift 2

case $FERRY_DEVICE in
cuda)
    # The test driver reads only PTX.
    export FERRY_ASSEMBLER=${FERRY_ASSEMBLER:-off}
    export LD_LIBRARY_PATH=$drivers/cuda${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    exec "$@"
    ;;
hip | musa)
    export LD_LIBRARY_PATH=$drivers${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} MUSA_HOME=$drivers/musa
    exec "$@"
    ;;
level-zero)
    [[ -e $drivers/libze_test.so || ! -d $build/tools ]] || { echo "skipped, for want of Level Zero's headers" && exit 77; }
    export ZE_ENABLE_ALT_DRIVERS=$drivers/libze_test.so ZE_ENABLE_VALIDATION_LAYER=1
    export ZE_ENABLE_PARAMETER_VALIDATION=1
    ;;
esac
[[ $TEST_DRIVER_TARGET != @(intel-gpu|svm) ]] || export OPENCL_LAYERS=$drivers/intel_gpu_layer.so
with_opencl=("$(dirname "$0")/../../scripts/opencl" with "$build")
runtime=$build/opencl
[[ $TEST_DRIVER_TARGET != pocl ]] || with_opencl[1]=with-pocl runtime=$build/pocl
[[ $TEST_DRIVER_TARGET != pocl || -d $runtime ]] || { echo "skipped, for want of PoCL, which 'make opencl' installs" && exit 77; }
status=0
listing=$(FERRY_DEVICE=opencl "${with_opencl[@]}" ferry devices 2>&1) || status=$?
# Where the runtime has been installed, there must be a device.
if [[ $status == 1 && $listing == *"'opencl', which FERRY_DEVICE names, is not there"* && ! -d $runtime ]]; then
    echo "skipped, since there is no OpenCL device, which 'make opencl' installs: ${listing##*: opencl: }"
    exit 77
elif ((status != 0)); then
    echo "'ferry devices' ended with status $status on opencl: $listing" >&2
    exit 1
fi
exec "${with_opencl[@]}" "$@"
