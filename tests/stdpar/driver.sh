#!/usr/bin/env bash
# -stdpar across files and threads: the heap, the waits between calls, and what the profile says.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/../driver/common.sh"

cat >allocate.c <<'END'
#include <stdlib.h>
int *allocate(int count) { return calloc(count, sizeof(int)); }
END
cat >main.cpp <<'END'
#include <algorithm>
#include <cstdio>
#include <execution>
#include <string>
#include <thread>
#include <vector>
using std::execution::par;
extern "C" int *allocate(int count);

extern "C" [[gnu::noinline]] int steps(int *a, int *b, int count) {
    for (int step = 0; step < count; step++) {
        std::transform(par, a, a + 1000, b, [step](int x) { return x + step; });
        std::swap(a, b);
    }
    return a[999];
}

int main() {
    int *a = allocate(1000), *b = allocate(1000), result = 0;
    std::thread([&] { result = steps(a, b, 10); }).join();
    std::vector<std::string> texts(100, std::string(40, 'x'));
    std::for_each(par, texts.begin(), texts.end(), [&](std::string &text) {
        std::vector<int> inner(5);
        std::fill(par, inner.begin(), inner.end(), result);
        text += std::to_string(inner[4]);
    });
    // getline() is in the C library, and grows a block of the heap.
    size_t room = 4;
    char *line = (char *)malloc(room);
    getline(&line, &room, stdin);
    printf("%s %s", texts[99].c_str() + 39, line);
    free(line), free(a), free(b);
}
END
ferry-cc -stdpar -c allocate.c
ferry-c++ --acpp-stdpar -O2 -S -emit-llvm main.cpp
sed -n '/^define.* @steps(/,/^}/p' main.ll >steps.ll
! grep -A1 start_for_each steps.ll | grep -q ferry_stdpar_wait_ || die "each step waits"
grep -q ferry_stdpar_wait_ steps.ll || die "the result is read without a wait"

ferry-c++ -stdpar -O2 main.cpp allocate.o -o program
export FERRY_DEVICE=check
prints "x45 a longer line" ./program <<<"a longer line"
prints "launch kernel 'for_each' (main.cpp:12)" env FERRY_LOG=1 ./program <<<""
prints "(main.cpp:22) runs unchecked on the host" ./program <<<""
prints "(main.cpp:22): it " ferry profile ./program <<<""
prints "x45" env FERRY_DEVICE=cpu ./program <<<""

ferry-c++ -stdpar -fopenmp -fsycl -g -O1 -Wall -Wextra -Werror -I"$checkout/tests" "$checkout/tests/stdpar/types.cpp" -o types
prints "calls 'pthread_mutex_lock'" ./types
FERRY_DEVICE=cpu ./types

TEST_DRIVER_WSL=1 FERRY_LOG=1 prints "the host could not use it while a kernel runs" \
    "$checkout/tests/vendors/on.sh" cuda sm_80 "$prefix/tests/programs/stdpar_fork-O0"

fails "nothing" env FERRY_DEVICE=nothing ./program <<<""
