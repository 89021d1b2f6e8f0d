// Shares SYCL's objects with queues.o, and uses on them what that release does not have.
#include "queues.def"

#include <atomic>
#include <cstdio>

const side new_side = this_side;

static bool has_old_layout() {
    bool is_same = true;
    for (const measure *was = old_side.layout, *is = new_side.layout; was->name; was++, is++) {
        if (was->bytes != is->bytes)
            printf("%s was %zu, and is %zu\n", was->name, was->bytes, is->bytes);
        is_same &= was->bytes == is->bytes;
    }
    return is_same;
}

// An old submission follows the external event, and an old queue can have a profiling tag.
static bool extends_old_queue() {
    sycl::queue q = old_side.make_queue(), other;
    int *counter = sycl::malloc_shared<int>(1, q);
    std::atomic<bool> is_open = false;
    q.ext_oneapi_set_external_event(other.submit([&](sycl::handler &h) {
        h.host_task([&] {
            while (!is_open)
                ;
            *counter = 10;
        });
    }));
    old_side.add_one(q, counter, {});
    is_open = true;
    sycl::ext::oneapi::experimental::submit_profiling_tag(q).wait();
    const bool is_well = *counter == 11;
    sycl::free(counter, q);
    return is_well;
}

// The old object has a buffer's destructor too, which would leave the host's data reversed.
static bool runs_own_code() {
    int values[count] = {1};
    {
        sycl::buffer<int> data = make_buffer(values);
        make_queue().submit([&](sycl::handler &h) { old_side.reverse(h, data); });
        data.set_write_back(false);
    }
    return values[0] == 1;
}

int main() try {
    const bool is_well = has_old_layout() && new_side.works_with(old_side) &&
                         old_side.works_with(new_side) && extends_old_queue() && runs_own_code();
    printf("all is %s\n", is_well ? "well" : "wrong");
} catch (const std::exception &error) {
    printf("%s\n", error.what());
}
