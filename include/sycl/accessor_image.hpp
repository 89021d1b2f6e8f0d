// The accessors of images, which read and write texels through an accessor of bytes.
#ifndef FERRY_SYCL_ACCESSOR_IMAGE_HPP
#define FERRY_SYCL_ACCESSOR_IMAGE_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/accessor.hpp>
#include <sycl/half.hpp>
#include <sycl/sampler.hpp>
#include <sycl/vec.hpp>

namespace sycl {

enum class image_target { device, host_task };

using image_allocator = std::allocator<std::byte>;
template <int D = 1, class Allocator = image_allocator> class unsampled_image;
template <int D = 1, class Allocator = image_allocator> class sampled_image;
template <int D = 1, class Allocator = image_allocator> class image;

namespace detail {

constexpr target target_of(image_target given) {
    return given == image_target::device ? target::device : target::host_task;
}

// Coordinates are one number or a vec, and those beyond the image's dimensions count as zero.
template <int D, int Axis, class Coordinates> auto coordinate(const Coordinates &all) {
    if constexpr (std::is_arithmetic_v<Coordinates>) {
        static_assert(D == 1, "an image of several dimensions takes a vec of coordinates");
        using number = std::conditional_t<std::is_integral_v<Coordinates>, int, float>;
        return static_cast<number>(Axis ? 0 : all);
    } else {
        static_assert(Coordinates::size() >= D, "the image has more dimensions than that");
        return coordinate<1, Axis >= D>(all[Axis < D ? Axis : 0]);
    }
}

// Reads and writes an image of D dimensions that is where the code runs.
template <class T, int D> struct texel_view {
    using plain = std::remove_const_t<T>;
    using element = typename plain::element_type;
    static_assert(plain::size() == 4 && (std::is_same_v<element, half> || sizeof(element) == 4),
                  "an image's accessor has the type int4, uint4, float4 or half4");

    template <class Coordinates> plain read(const Coordinates &at) const {
        return from_color(texels::load(address_of(at), all.texel));
    }

    template <class Coordinates> plain read(const Coordinates &at, const image_sampler &how) const {
        return from_color(texels::sample<D>(all, sampler_for(how), coordinate<D, 0>(at),
                                            coordinate<D, 1>(at), coordinate<D, 2>(at)));
    }
    template <class Coordinates> plain read(const Coordinates &at, const sampler &how) const {
        return read(at, how.modes_);
    }

    template <class Coordinates> void write(const Coordinates &at, const plain &color) const {
        static_assert(!std::is_const_v<T>, "the accessor can only read");
        texels::store(
            address_of(at), all.texel,
            {{to_bits(color[0]), to_bits(color[1]), to_bits(color[2]), to_bits(color[3])}});
    }

    texels::image all;

  private:
    using word = std::conditional_t<std::is_integral_v<element>, element, float>;

    static std::uint32_t to_bits(word component) {
        return __builtin_bit_cast(std::uint32_t, component);
    }
    static element from_bits(std::uint32_t bits) {
        return __builtin_bit_cast(word, bits);
    }
    static plain from_color(const texels::color &color) {
        return {from_bits(color.component[0]), from_bits(color.component[1]),
                from_bits(color.component[2]), from_bits(color.component[3])};
    }

    template <class Coordinates> char *address_of(const Coordinates &at) const {
        static_assert(std::is_integral_v<decltype(coordinate<D, 0>(at))>,
                      "real coordinates need a sampler");
        return texels::address_of(all, coordinate<D, 0>(at), coordinate<D, 1>(at),
                                  coordinate<D, 2>(at));
    }
};

// What all accessors of images have, whatever their type of color.
template <access_mode Mode, target Where> class image_access {
  public:
    std::size_t size() const noexcept {
        return static_cast<std::size_t>(layout_.size[0]) *
               static_cast<std::size_t>(layout_.size[1]) *
               static_cast<std::size_t>(layout_.size[2]);
    }

    template <class Property> bool has_property() const noexcept {
        return bytes_.template has_property<Property>();
    }
    template <class Property> Property get_property() const {
        return bytes_.template get_property<Property>();
    }

    accessor_state *state_() const noexcept {
        return bytes_.state_();
    }
    const void *identity_() const noexcept {
        return state_();
    }

  protected:
    template <class Image>
    image_access(Image &from, const property_list &properties)
        : bytes_(from.bytes_, properties), layout_(from.layout_) {}

    // The padding is the program's, so it must come back from the device as it was.
    template <class Image, class Handler>
    image_access(Image &from, Handler &h, const property_list &properties)
        : image_access(from, properties) {
        state_()->access.discards &= bytes_.size() == size() * texels::bytes_of(layout_.texel);
        h.require(bytes_);
    }

    template <class T, int D>
    texel_view<std::conditional_t<Mode == access_mode::read, const T, T>, D> view() const {
        texels::image all = layout_;
        all.start = static_cast<char *>(bytes_.view_.first);
        return {all};
    }

    accessor<std::byte, 1, Mode, Where> bytes_;
    texels::image layout_;
};

template <class T, int D, access_mode Mode, target Where>
class unsampled_access : public image_access<Mode, Where> {
  public:
    using value_type = std::conditional_t<Mode == access_mode::read, const T, T>;
    using reference = value_type &;
    using const_reference = const T &;

    template <class Coordinates> std::remove_const_t<T> read(const Coordinates &at) const noexcept {
        return this->template view<T, D>().read(at);
    }
    template <class Coordinates> void write(const Coordinates &at, const T &color) const {
        this->template view<T, D>().write(at, color);
    }

  protected:
    using image_access<Mode, Where>::image_access;
    explicit unsampled_access(const image_access<Mode, Where> &other)
        : image_access<Mode, Where>(other) {}
};

template <class T, int D, target Where>
class sampled_access : public image_access<access_mode::read, Where> {
    using base = image_access<access_mode::read, Where>;

  public:
    using value_type = const T;
    using reference = const T &;
    using const_reference = const T &;

    template <class Coordinates> std::remove_const_t<T> read(const Coordinates &at) const noexcept {
        return this->template view<T, D>().read(at, sampler_);
    }

    image_sampler sampler_;

  protected:
    template <class... Arguments>
    explicit sampled_access(image_sampler how, Arguments &...arguments)
        : base(arguments...), sampler_(how) {}
};

// SYCL 1.2.1 gives the sampler to each read.
template <class T, int D, access_mode Mode, target Where>
class legacy_access : public unsampled_access<T, D, Mode, Where> {
  public:
    using unsampled_access<T, D, Mode, Where>::read;
    template <class Coordinates>
    std::remove_const_t<T> read(const Coordinates &at, const sampler &how) const {
        return this->template view<T, D>().read(at, how);
    }

    std::size_t get_count() const {
        return this->size();
    }
    range<D> get_range() const {
        range<D> extent;
        for (int d = 0; d < D; d++)
            extent[d] = static_cast<std::size_t>(this->layout_.size[d]);
        return extent;
    }

  protected:
    using unsampled_access<T, D, Mode, Where>::unsampled_access;
};

// An accessor that only reads converts between `const` and not.
template <class From, class To, access_mode Mode = access_mode::read>
using when_requalified = when<std::is_same_v<const From, const To> && Mode == access_mode::read>;

} // namespace detail

template <class T, int D, access_mode Mode, image_target Target = image_target::device>
class unsampled_image_accessor
    : public detail::unsampled_access<T, D, Mode, detail::target_of(Target)>,
      public detail::by_reference<unsampled_image_accessor<T, D, Mode, Target>> {
    using base = detail::unsampled_access<T, D, Mode, detail::target_of(Target)>;

  public:
    template <class Allocator>
    unsampled_image_accessor(unsampled_image<D, Allocator> &from, handler &h,
                             const property_list &properties = {})
        : base(from, h, properties) {}
    template <class U, detail::when_requalified<U, T, Mode> = 0>
    unsampled_image_accessor(const unsampled_image_accessor<U, D, Mode, Target> &other)
        : base(other) {}
};

template <class T, int D = 1, access_mode Mode = detail::usual_mode<T>>
class host_unsampled_image_accessor
    : public detail::unsampled_access<T, D, Mode, target::host_buffer>,
      public detail::by_reference<host_unsampled_image_accessor<T, D, Mode>> {
    using base = detail::unsampled_access<T, D, Mode, target::host_buffer>;

  public:
    template <class Allocator>
    host_unsampled_image_accessor(unsampled_image<D, Allocator> &from,
                                  const property_list &properties = {})
        : base(from, properties) {}
    template <class U, detail::when_requalified<U, T, Mode> = 0>
    host_unsampled_image_accessor(const host_unsampled_image_accessor<U, D, Mode> &other)
        : base(other) {}
};

template <class T, int D, image_target Target = image_target::device>
class sampled_image_accessor : public detail::sampled_access<T, D, detail::target_of(Target)>,
                               public detail::by_reference<sampled_image_accessor<T, D, Target>> {
    using base = detail::sampled_access<T, D, detail::target_of(Target)>;

  public:
    template <class Allocator>
    sampled_image_accessor(sampled_image<D, Allocator> &from, handler &h,
                           const property_list &properties = {})
        : base(from.sampler_, from, h, properties) {}
    template <class U, detail::when_requalified<U, T> = 0>
    sampled_image_accessor(const sampled_image_accessor<U, D, Target> &other)
        : base(other.sampler_, other) {}
};

template <class T, int D>
class host_sampled_image_accessor : public detail::sampled_access<T, D, target::host_buffer>,
                                    public detail::by_reference<host_sampled_image_accessor<T, D>> {
    using base = detail::sampled_access<T, D, target::host_buffer>;

  public:
    template <class Allocator>
    host_sampled_image_accessor(sampled_image<D, Allocator> &from,
                                const property_list &properties = {})
        : base(from.sampler_, from, properties) {}
    template <class U, detail::when_requalified<U, T> = 0>
    host_sampled_image_accessor(const host_sampled_image_accessor<U, D> &other)
        : base(other.sampler_, other) {}
};

// The next three are from SYCL 1.2.1.

template <class T, int D, access_mode Mode, access::placeholder P>
class accessor<T, D, Mode, target::image, P>
    : public detail::legacy_access<T, D, Mode, target::device>,
      public detail::by_reference<accessor<T, D, Mode, target::image, P>> {
  public:
    template <class Allocator>
    accessor(image<D, Allocator> &from, handler &h, const property_list &properties = {})
        : accessor::legacy_access(from, h, properties) {}
};

template <class T, int D, access_mode Mode, access::placeholder P>
class accessor<T, D, Mode, target::host_image, P>
    : public detail::legacy_access<T, D, Mode, target::host_buffer>,
      public detail::by_reference<accessor<T, D, Mode, target::host_image, P>> {
  public:
    template <class Allocator>
    accessor(image<D, Allocator> &from, const property_list &properties = {})
        : accessor::legacy_access(from, properties) {}
};

template <class T, int D, access_mode Mode, access::placeholder P>
class accessor<T, D, Mode, target::image_array, P>
    : public detail::legacy_access<T, D + 1, Mode, target::device>,
      public detail::by_reference<accessor<T, D, Mode, target::image_array, P>> {
  public:
    template <class Allocator>
    accessor(image<D + 1, Allocator> &from, handler &h, const property_list &properties = {})
        : accessor::legacy_access(from, h, properties) {}

    auto operator[](std::size_t index) const {
        auto layer = this->template view<T, D>();
        layer.all = detail::texels::layer_of<D>(layer.all, static_cast<int>(index));
        return layer;
    }
};

namespace detail {

template <class T, int D, access_mode Mode, image_target Target>
struct is_accessor<unsampled_image_accessor<T, D, Mode, Target>> : std::true_type {};
template <class T, int D, access_mode Mode>
struct is_accessor<host_unsampled_image_accessor<T, D, Mode>> : std::true_type {};

} // namespace detail
} // namespace sycl

// NOLINTBEGIN(bugprone-std-namespace-modification, cert-dcl58-cpp): SYCL asks for it
template <class T, int D, sycl::access_mode Mode, sycl::image_target Target>
struct std::hash<sycl::unsampled_image_accessor<T, D, Mode, Target>> : sycl::detail::hash_identity {
};
template <class T, int D, sycl::access_mode Mode>
struct std::hash<sycl::host_unsampled_image_accessor<T, D, Mode>> : sycl::detail::hash_identity {};
template <class T, int D, sycl::image_target Target>
struct std::hash<sycl::sampled_image_accessor<T, D, Target>> : sycl::detail::hash_identity {};
template <class T, int D>
struct std::hash<sycl::host_sampled_image_accessor<T, D>> : sycl::detail::hash_identity {};
// NOLINTEND(bugprone-std-namespace-modification, cert-dcl58-cpp)

#include <sycl/detail/restore_macros.h>

#endif
