// A driver that is written in C++, such as Level Zero's loader, runs this program's instance of
// std::string while it starts. That allocates, and must not start the driver again.
#include <algorithm>
#include <execution>
#include <string>

namespace {
int numbers[100];
}

int main() {
    std::for_each(std::execution::par_unseq, numbers, numbers + 100, [](int &x) { x = 3; });
    const char source[] = "longer than fits into the string itself";
    const std::string text(source, source + sizeof source - 1);
    return numbers[99] != 3 || text != source;
}
