# shellcheck shell=bash
skip_lines 'make demo' 'it builds Ferry again, as driver/install-clone does'
skip_lines 'make test' 'it is the test suite itself'
skip_lines 'ferry explore' 'it serves until it is interrupted, and tests/explore drives it'
commands 'ferry run examples/saxpy.cu'
commands 'ferry devices' correct
