# shellcheck shell=bash
leave_out AMReX_GPU_BACKEND "it needs AMReX's source"
