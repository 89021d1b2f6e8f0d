# shellcheck shell=bash
leave_out cublasSscal 'it needs an NVIDIA GPU'
