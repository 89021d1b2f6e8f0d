#!/usr/bin/env bash
# A counter that is initialised in braces gets only a warning, so its loop must be counted rightly.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"
cat >braces.cpp <<'END'
#include <stdio.h>
int main(int argc, char **) {
    size_t count = argc + 20;
    int steps = 0;
#pragma omp target teams distribute parallel for reduction(+ : steps)
    for (unsigned i{0}; i < count; i += 4)
        steps++;
    printf("%d steps\n", steps);
}
END
prints "canonical form" ferry-c++ -fopenmp braces.cpp -o braces
prints "6 steps" ./braces
