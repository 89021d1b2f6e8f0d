// Images. Each is a buffer of bytes with a layout, in which the first dimension is the fastest.
#ifndef FERRY_SYCL_IMAGE_HPP
#define FERRY_SYCL_IMAGE_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/accessor_image.hpp>
#include <sycl/buffer.hpp>

namespace sycl {

namespace property::image {
using buffer::context_bound;
using buffer::use_host_ptr;
using buffer::use_mutex;
} // namespace property::image

namespace detail {

template <int D, class Allocator>
struct is_buffer<unsampled_image<D, Allocator>> : std::true_type {};
template <int D, class Allocator> struct is_buffer<sampled_image<D, Allocator>> : std::true_type {};
template <int D, class Allocator> struct is_buffer<image<D, Allocator>> : std::true_type {};

// An image of one dimension has no pitch, so no argument converts to that.
struct no_pitch {
    explicit no_pitch() = default;
};
template <int D> using pitch_for = std::conditional_t<D == 1, no_pitch, range<D - 1>>;

// A pitch of zero stands for the smallest.
template <int D>
texels::image lay_out(texels::format texel, const range<D> &size, const pitch_for<D> &given) {
    texels::image all = {nullptr, 0, 0, {1, 1, 1}, texel};
    std::size_t pitch[3] = {}, least = texels::bytes_of(texel);
    for (int d = 0; d < 3; d++) {
        require(d >= D || size[d] <= texels::max_size, errc::invalid,
                "an image has at most 2^30 texels along each dimension");
        all.size[d] = d < D ? static_cast<int>(size[d]) : 1;
        require(!__builtin_mul_overflow(least, all.size[d], &least), errc::memory_allocation,
                "the image is larger than any memory");
        if constexpr (D > 1)
            pitch[d] = d < D - 1 ? given[d] : 0;
        require(!pitch[d] || (pitch[d] >= least && pitch[d] % texel.channel_bytes == 0),
                errc::invalid,
                "the image's pitch is too small, or no multiple of a channel's size");
        least = pitch[d] = pitch[d] ? pitch[d] : least;
    }
    all.row_pitch = pitch[0];
    all.slice_pitch = pitch[1];
    return all;
}

// The program's memory may end with the last texel, before the rest of its row.
inline std::size_t bytes_up_to_last(const texels::image &all) {
    const auto last = [&](int d) { return static_cast<std::size_t>(all.size[d] - 1); };
    return all.size[0] && all.size[1] && all.size[2]
               ? (last(0) + 1) * texels::bytes_of(all.texel) + last(1) * all.row_pitch +
                     last(2) * all.slice_pitch
               : 0;
}

template <int D, class Allocator> class image_storage {
  public:
    range<D> get_range() const {
        return size_;
    }
    template <int N = D, when<(N > 1)> = 0> range<N - 1> get_pitch() const {
        if constexpr (N == 2)
            return {layout_.row_pitch};
        else
            return {layout_.row_pitch, layout_.slice_pitch};
    }
    std::size_t size() const noexcept {
        return size_.size();
    }
    std::size_t byte_size() const noexcept {
        return layout_.slice_pitch * static_cast<std::size_t>(layout_.size[2]);
    }
    Allocator get_allocator() const {
        return bytes_.get_allocator();
    }

    template <class Property> bool has_property() const noexcept {
        return bytes_.template has_property<Property>();
    }
    template <class Property> Property get_property() const {
        return bytes_.template get_property<Property>();
    }

    const void *identity_() const noexcept {
        return bytes_.identity_();
    }

    texels::image layout_;
    buffer<std::byte, 1, Allocator> bytes_;

  protected:
    template <class Data>
    image_storage(const Data &data, texels::format texel, const range<D> &size,
                  const pitch_for<D> &pitch, const Allocator &allocator,
                  const property_list &properties)
        : layout_(lay_out(texel, size, pitch)),
          bytes_(as_bytes(data), range<1>(bytes_up_to_last(layout_)), allocator, properties),
          size_(size) {}

    static std::byte *as_bytes(void *data) {
        return static_cast<std::byte *>(data);
    }
    static const std::byte *as_bytes(const void *data) {
        return static_cast<const std::byte *>(data);
    }
    static std::shared_ptr<std::byte> as_bytes(const std::shared_ptr<void> &data) {
        return std::static_pointer_cast<std::byte>(data);
    }

  private:
    range<D> size_;
};

template <int D, class Allocator> class writable_image : public image_storage<D, Allocator> {
  public:
    // A pointer of any type gets the image's bytes, and so does an iterator.
    template <class Destination = std::nullptr_t>
    void set_final_data(Destination destination = nullptr) {
        if constexpr (std::is_pointer_v<Destination>)
            this->bytes_.set_final_data(this->as_bytes(destination));
        else if constexpr (std::is_convertible_v<Destination, std::weak_ptr<void>>)
            this->bytes_.set_final_data(std::weak_ptr<void>(destination));
        else
            this->bytes_.set_final_data(destination);
    }
    void set_write_back(bool writes = true) {
        this->bytes_.set_write_back(writes);
    }

  protected:
    using image_storage<D, Allocator>::image_storage;
};

} // namespace detail

// After the parameters that each class has its own of, come the range, and perhaps a pitch, an
// allocator and properties. `head` is in parentheses, and the rest starts the base's arguments.
#define FERRY_ITEMS_(...) __VA_ARGS__
#define FERRY_FORM_(name, head, parameters, arguments, more, ...)      \
    name(FERRY_ITEMS_ head, const range<D> &size,                      \
         FERRY_ITEMS_ parameters const property_list &properties = {}) \
        : base(__VA_ARGS__, size, FERRY_ITEMS_ arguments, properties) FERRY_ITEMS_ more {}
#define FERRY_FORMS_(name, head, ...)                                                     \
    FERRY_FORM_(name, head, (), (detail::pitch_for<D>(), Allocator()), __VA_ARGS__)       \
    FERRY_FORM_(name, head, (Allocator allocator, ), (detail::pitch_for<D>(), allocator), \
                __VA_ARGS__)                                                              \
    FERRY_FORM_(name, head, (const detail::pitch_for<D> &pitch, ), (pitch, Allocator()),  \
                __VA_ARGS__)                                                              \
    FERRY_FORM_(name, head, (const detail::pitch_for<D> &pitch, Allocator allocator, ),   \
                (pitch, allocator), __VA_ARGS__)

template <int D, class Allocator>
class unsampled_image : public detail::writable_image<D, Allocator>,
                        public detail::by_reference<unsampled_image<D, Allocator>> {
    using base = detail::writable_image<D, Allocator>;

  public:
    FERRY_FORMS_(unsampled_image, (image_format format), (), static_cast<void *>(nullptr),
                 detail::format_for(format))
    FERRY_FORMS_(unsampled_image, (void *data, image_format format), (), data,
                 detail::format_for(format))
    FERRY_FORMS_(unsampled_image, (const std::shared_ptr<void> &data, image_format format), (),
                 data, detail::format_for(format))

    template <class T, access_mode Mode = detail::usual_mode<T>,
              image_target Target = image_target::device>
    unsampled_image_accessor<T, D, Mode, Target> get_access(handler &h,
                                                            const property_list &properties = {}) {
        return {*this, h, properties};
    }
    template <class T, access_mode Mode = detail::usual_mode<T>>
    host_unsampled_image_accessor<T, D, Mode>
    get_host_access(const property_list &properties = {}) {
        return {*this, properties};
    }
};

// Nothing can write to it, so it works in the program's constant data, without a copy.
template <int D, class Allocator>
class sampled_image : public detail::image_storage<D, Allocator>,
                      public detail::by_reference<sampled_image<D, Allocator>> {
    using base = detail::image_storage<D, Allocator>;

  public:
    FERRY_FORMS_(sampled_image, (const void *data, image_format format, image_sampler how),
                 (, sampler_(how)), const_cast<void *>(data), detail::format_for(format))
    FERRY_FORMS_(sampled_image,
                 (const std::shared_ptr<const void> &data, image_format format, image_sampler how),
                 (, sampler_(how)), std::const_pointer_cast<void>(data), detail::format_for(format))

    template <class T, image_target Target = image_target::device>
    sampled_image_accessor<T, D, Target> get_access(handler &h,
                                                    const property_list &properties = {}) {
        return {*this, h, properties};
    }
    template <class T>
    host_sampled_image_accessor<T, D> get_host_access(const property_list &properties = {}) {
        return {*this, properties};
    }

    image_sampler sampler_;
};

// From SYCL 1.2.1.
template <int D, class Allocator>
class image : public detail::writable_image<D, Allocator>,
              public detail::by_reference<image<D, Allocator>> {
    using base = detail::writable_image<D, Allocator>;

  public:
#define FERRY_LEGACY_FORMS_(data, ...)                                                        \
    FERRY_FORMS_(image, (__VA_ARGS__ image_channel_order order, image_channel_type type), (), \
                 data, detail::format_for(order, type))
    FERRY_LEGACY_FORMS_(static_cast<void *>(nullptr), )
    FERRY_LEGACY_FORMS_(data, void *data, )
    FERRY_LEGACY_FORMS_(data, const void *data, )
    FERRY_LEGACY_FORMS_(data, const std::shared_ptr<void> &data, )
#undef FERRY_LEGACY_FORMS_

    std::size_t get_count() const {
        return this->size();
    }
    std::size_t get_size() const {
        return this->byte_size();
    }

    template <class T, access_mode Mode>
    accessor<T, D, Mode, target::image> get_access(handler &h) {
        return {*this, h};
    }
    template <class T, access_mode Mode> accessor<T, D, Mode, target::host_image> get_access() {
        return {*this};
    }
};

#undef FERRY_ITEMS_
#undef FERRY_FORM_
#undef FERRY_FORMS_

} // namespace sycl

// NOLINTBEGIN(bugprone-std-namespace-modification, cert-dcl58-cpp): SYCL asks for it
template <int D, class Allocator>
struct std::hash<sycl::unsampled_image<D, Allocator>> : sycl::detail::hash_identity {};
template <int D, class Allocator>
struct std::hash<sycl::sampled_image<D, Allocator>> : sycl::detail::hash_identity {};
template <int D, class Allocator>
struct std::hash<sycl::image<D, Allocator>> : sycl::detail::hash_identity {};
// NOLINTEND(bugprone-std-namespace-modification, cert-dcl58-cpp)

#include <sycl/detail/restore_macros.h>

#endif
