// Images in every format and with every sampler, against a model that works in doubles.
#include "sycl_check.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <sycl/bit_cast.hpp>
#include <sycl/image.hpp>

using namespace sycl;
using order = image_channel_order;
using type = image_channel_type;

namespace {

constexpr access_mode reads = access_mode::read, writes = access_mode::discard_write;

bool is_near(const float4 &found, const float4 &wanted, float tolerance = 0) {
    for (int c = 0; c < 4; c++)
        if (!(found[c] == wanted[c] || std::fabs(found[c] - wanted[c]) <= tolerance))
            return false;
    return true;
}

// A kernel stores the color, and another loads it again. The host must agree with both.
template <class Color> Color round_trip(queue &q, order o, type t, Color color, uint64_t stored) {
    alignas(4) unsigned char texel[16] = {};
    Color *found = zeroed<Color>(q), on_host;
    {
        image<1> one(texel, o, t, range(1));
        q.submit([&](handler &h) {
            h.single_task([=, to = one.get_access<Color, writes>(h)] { to.write(0, color); });
        });
        q.submit([&](handler &h) {
             h.single_task([=, from = one.get_access<Color, reads>(h)] { *found = from.read(0); });
         }).wait();
        on_host = one.get_access<Color, reads>().read(0);
    }
    CHECK(memcmp(texel, &stored, sizeof stored) == 0);
    for (int c = 0; c < 4; c++)
        CHECK(on_host[c] == (*found)[c]);
    free(found, q);
    return on_host;
}

void test_orders(queue &q) {
    const struct {
        order given;
        uint32_t stored;
        uint4 loaded;
    } cases[] = {
        {order::a, 0x05, {0, 0, 0, 5}},          {order::r, 0x02, {2, 0, 0, 1}},
        {order::rx, 0x02, {2, 0, 0, 1}},         {order::rg, 0x0302, {2, 3, 0, 1}},
        {order::rgx, 0x0302, {2, 3, 0, 1}},      {order::ra, 0x0502, {2, 0, 0, 5}},
        {order::rgb, 0x040302, {2, 3, 4, 1}},    {order::rgbx, 0x040302, {2, 3, 4, 1}},
        {order::rgba, 0x05040302, {2, 3, 4, 5}}, {order::argb, 0x04030205, {2, 3, 4, 5}},
        {order::bgra, 0x05020304, {2, 3, 4, 5}}, {order::abgr, 0x02030405, {2, 3, 4, 5}},
        {order::intensity, 0x02, {2, 2, 2, 2}},  {order::luminance, 0x02, {2, 2, 2, 1}},
    };
    for (const auto &next : cases) {
        const uint4 found =
            round_trip(q, next.given, type::unsigned_int8, uint4(2, 3, 4, 5), next.stored);
        CHECK(memcmp(&found[0], &next.loaded[0], sizeof found) == 0);
    }
}

void test_types(queue &q) {
    const float4 color(0.5F, -3, 3, NAN);
    const struct {
        order channels;
        type given;
        uint64_t stored;
        float4 loaded;
    } cases[] = {
        {order::rgba, type::unorm_int8, 0x00ff0080, {128 / 255.0F, 0, 1, 0}},
        {order::rgba, type::snorm_int8, 0x007f8140, {64 / 127.0F, -1, 1, 0}},
        {order::rgba, type::unorm_int16, 0xffff00008000, {32768 / 65535.0F, 0, 1, 0}},
        {order::rgba, type::snorm_int16, 0x7fff80014000, {16384 / 32767.0F, -1, 1, 0}},
        {order::rgb, type::unorm_short_565, 0x801f, {16 / 31.0F, 0, 1, 1}},
        {order::rgb, type::unorm_short_555, 0x401f, {16 / 31.0F, 0, 1, 1}},
        {order::rgbx, type::unorm_int_101010, 0x200003ff, {512 / 1023.0F, 0, 1, 1}},
        {order::rgb, type::fp16, 0x4200c2003800, {0.5F, -3, 3, 1}},
        {order::rg, type::fp32, 0xc04000003f000000, {0.5F, -3, 0, 1}},
    };
    for (const auto &next : cases)
        CHECK(is_near(round_trip(q, next.channels, next.given, color, next.stored), next.loaded));
    CHECK(round_trip(q, order::rgb, type::unorm_short_565, float4(0, 1, 0, 0), 0x07e0)[1] == 1);
    CHECK(round_trip(q, order::rg, type::unsigned_int16, uint4(70000, 9, 0, 0), 0x9ffff)[0] ==
          65535);
    CHECK(round_trip(q, order::r, type::unsigned_int32, uint4(UINT32_MAX), UINT32_MAX)[0] ==
          UINT32_MAX);
    const int4 wide(-200, 200, -2, 0);
    image<1> narrow(order::rgba, type::signed_int8, range(1));
    const auto on_host = narrow.get_access<int4, access_mode::read_write>();
    on_host.write(0, wide);
    CHECK(on_host.read(0)[0] == -128 && on_host.read(0)[1] == 127 && on_host.read(0)[2] == -2);
}

// Each half and the midpoint after it, with the floats on both sides of that.
void test_halves() {
    using namespace ferry::texels;
    for (uint32_t bits = 0; bits <= 0x7c00; bits++) {
        const float value = bit_cast<half>(static_cast<uint16_t>(bits));
        CHECK(widen_half(bits | 0x8000) == bits_of(-value));
        const float middle = bits < 0x7bff ? (value + real_of(widen_half(bits + 1))) / 2 : 65520;
        for (const float next :
             {value, -middle, std::nextafter(middle, 0.0F), std::nextafter(middle, INFINITY)})
            CHECK(narrow_to_half(bits_of(next)) == bit_cast<uint16_t>(half(next)));
    }
    CHECK(std::isnan(real_of(widen_half(narrow_to_half(bits_of(NAN))))));
}

// The model extends the image without end, where the implementation folds the coordinates.
constexpr int extent[3] = {4, 2, 8}, sample_count = 64;

int extend(int index, int size, addressing_mode mode) {
    const int period = (index % (2 * size) + 2 * size) % (2 * size);
    if (mode == addressing_mode::repeat)
        return period % size;
    if (mode == addressing_mode::mirrored_repeat)
        return std::min(period, 2 * size - 1 - period);
    return mode == addressing_mode::clamp ? index : std::clamp(index, 0, size - 1);
}

float4 model(const float4 *texels, const image_sampler &how, const float4 &at) {
    const bool is_linear = how.filtering == filtering_mode::linear;
    float4 sum(0);
    for (int corner = 0; corner < (is_linear ? 8 : 1); corner++) {
        double weight = 1;
        int offset = 0;
        for (int d = 2; d >= 0; d--) {
            const bool is_scaled = how.coordinate == coordinate_normalization_mode::normalized;
            const double place = at[d] * (is_scaled ? extent[d] : 1.0) - (is_linear ? 0.5 : 0),
                         whole = std::floor(place) + (corner >> d & 1);
            const int index = extend(static_cast<int>(whole), extent[d], how.addressing);
            weight *= index < 0 || index >= extent[d] ? 0
                      : is_linear                     ? 1 - std::fabs(place - whole)
                                                      : 1;
            offset = offset * extent[d] + std::clamp(index, 0, extent[d] - 1);
        }
        sum += texels[offset] * static_cast<float>(weight);
    }
    return sum;
}

void test_sampler(queue &q, const image_sampler &how, std::mt19937 &random) {
    float4 texels[4 * 2 * 8], *at = zeroed<float4>(q, 2 * size_t{sample_count}),
                              *found = at + sample_count;
    const float reach = how.coordinate == coordinate_normalization_mode::normalized ? 3 : 10;
    const auto draw = [&] { return (static_cast<float>(random() % 2048) - 1023.5F) / 1024; };
    for (float4 &texel : texels)
        texel = {draw(), draw(), draw(), draw()};
    for (int i = 0; i < sample_count; i++)
        at[i] = float4(draw(), draw(), draw(), 0) * (i % 2 ? reach : 1);
    sampled_image<3> volume(texels, image_format::r32g32b32a32_sfloat, how, {4, 2, 8});
    q.submit([&](handler &h) {
         const sampled_image_accessor<const float4, 3> from = volume.get_access<float4>(h);
         h.parallel_for(sample_count, [=](size_t i) { found[i] = from.read(at[i]); });
     }).wait();
    const host_sampled_image_accessor<float4, 3> on_host(volume);
    for (int i = 0; i < sample_count; i++)
        CHECK(is_near(found[i], model(texels, how, at[i]), 1e-5F) &&
              is_near(found[i], on_host.read(at[i]), 1e-6F));
    // No coordinate leads outside the image.
    CHECK(std::fabs(on_host.read(float4(NAN, INFINITY, -1e30F, 0))[0]) <= 1);
    free(at, q);
}

void test_samplers(queue &q) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed, cert-msc32-c, cert-msc51-cpp)
    using coordinates = coordinate_normalization_mode;
    for (const filtering_mode filter : {filtering_mode::nearest, filtering_mode::linear}) {
        for (const addressing_mode mode : {addressing_mode::clamp, addressing_mode::clamp_to_edge})
            for (const coordinates kind : {coordinates::normalized, coordinates::unnormalized})
                test_sampler(q, {mode, kind, filter}, random);
        for (const addressing_mode mode :
             {addressing_mode::repeat, addressing_mode::mirrored_repeat})
            test_sampler(q, {mode, coordinates::normalized, filter}, random);
    }
}

// The image is the left part of a wider array, whose other texels must stay.
void test_pitch(queue &q) {
    uint32_t cells[] = {0, 0, 77, 0, 0};
    {
        unsampled_image<2> part(cells, image_format::b8g8r8a8_unorm, {2, 2}, range(12));
        CHECK(part.get_pitch()[0] == 12 && part.size() == 4 && part.byte_size() == 24);
        q.submit([&](handler &h) {
            const auto to = part.get_access<float4, access_mode::write>(h, no_init);
            CHECK(to.has_property<property::no_init>() && to.size() == 4);
            h.parallel_for(range(2, 2), [=](id<2> at) {
                to.write(int2(at[1], at[0]), float4(at[1], at[0], 0, 1));
            });
        });
        q.submit([&](handler &h) {
            const auto from = part.get_access<half4, reads, image_target::host_task>(h);
            h.host_task([=] { CHECK(from.read(int2(1, 0))[0] == 1); });
        });
    }
    const uint32_t wanted[] = {0xff000000, 0xffff0000, 77, 0xff00ff00, 0xffffff00};
    CHECK(memcmp(cells, wanted, sizeof cells) == 0);
    CHECK(throws(errc::invalid, "pitch is too small",
                 [] { unsampled_image<2>(image_format::r8g8b8a8_uint, {2, 2}, range(4)); }));
    CHECK(throws(errc::invalid, "rgb or rgbx",
                 [] { image<1>(order::rgba, type::unorm_short_565, range(1)); }));
}

// Each row is an image of its own. Constant data is left alone, and the result goes elsewhere.
void test_layers(queue &q) {
    const float rows[] = {1, 2, 10, 20};
    float result[4];
    float4 *found = zeroed<float4>(q, 3);
    {
        image<2> layers(rows, order::r, type::fp32, {2, 2});
        layers.set_final_data(+result);
        const sampler how(coordinate_normalization_mode::unnormalized, addressing_mode::clamp,
                          filtering_mode::linear);
        q.submit([&](handler &h) {
            const accessor<float4, 1, access_mode::read_write, target::image_array> all(layers, h);
            h.single_task([=] {
                found[0] = all[1].read(1.25F, how);
                found[1] = all[9].read(2.0F, how);
                found[2] = all[0].read(-1, how);
                all[1].write(0, float4(5));
            });
        });
    }
    CHECK(is_near(found[0], {17.5F, 0, 0, 1}) && is_near(found[1], {10, 0, 0, 1}));
    CHECK(is_near(found[2], {0, 0, 0, 1}));
    CHECK(result[1] == 2 && result[2] == 5 && rows[2] == 10);
}

} // namespace

int main() { // NOLINT(bugprone-exception-escape): that fails the test
    queue q;
    CHECK(q.get_device().has(aspect::image));
    test_orders(q);
    test_types(q);
    test_halves();
    test_samplers(q);
    test_pitch(q);
    test_layers(q);
}
