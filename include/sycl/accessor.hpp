// The accessors of buffers, for commands and for the host.
#ifndef FERRY_SYCL_ACCESSOR_HPP
#define FERRY_SYCL_ACCESSOR_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/local_accessor.hpp>

namespace sycl {

template <class T> using buffer_allocator = std::allocator<T>;
template <class T, int D = 1, class Allocator = buffer_allocator<std::remove_const_t<T>>>
class buffer;
template <class T, int D = 1,
          access_mode Mode = std::is_const_v<T> ? access_mode::read : access_mode::read_write>
class host_accessor;

template <access_mode Mode, target Target = target::device> struct mode_tag_t {
    explicit mode_tag_t() = default;
};

inline constexpr mode_tag_t<access_mode::read> read_only{};
inline constexpr mode_tag_t<access_mode::read_write> read_write{};
inline constexpr mode_tag_t<access_mode::write> write_only{};
inline constexpr mode_tag_t<access_mode::read, target::host_task> read_only_host_task{};
inline constexpr mode_tag_t<access_mode::read_write, target::host_task> read_write_host_task{};
inline constexpr mode_tag_t<access_mode::write, target::host_task> write_only_host_task{};
inline constexpr mode_tag_t<access_mode::read, target::constant_buffer> read_constant{};

namespace detail {

template <class T> struct is_accessor : std::false_type {};
template <class T, int D, access_mode M, target Target, access::placeholder P>
struct is_accessor<accessor<T, D, M, Target, P>> : std::true_type {};
template <class T, int D, access_mode M>
struct is_accessor<host_accessor<T, D, M>> : std::true_type {};

} // namespace detail

namespace property {
struct no_init : detail::property_of<detail::is_accessor> {};
} // namespace property

inline constexpr property::no_init no_init;

namespace detail {

template <class T>
inline constexpr access_mode usual_mode =
    std::is_const_v<T> ? access_mode::read : access_mode::read_write;

// Reading alone converts between `const` and not, and reading and writing converts to that.
template <class From, access_mode FromMode, class To, access_mode ToMode>
using when_narrowing = when<std::is_same_v<const From, const To> && ToMode == access_mode::read &&
                            (FromMode == access_mode::read || FromMode == access_mode::read_write)>;

template <class T, int D, access_mode Mode>
class buffer_elements
    : public elements<std::conditional_t<Mode == access_mode::read, const T, T>, D,
                      access::address_space::global_space, Mode == access_mode::atomic> {
    static_assert(!std::is_const_v<T> || Mode == access_mode::read,
                  "an accessor of constant elements can only read");

  public:
    id<buffer_elements::rank> get_offset() const {
        return this->view_.offset;
    }

  protected:
    template <class U, int BufferD>
    using when_fits = when<std::is_same_v<const U, const T> && BufferD == buffer_elements::rank &&
                           (Mode == access_mode::read || !std::is_const_v<U>)>;

    template <class Buffer> static range<buffer_elements::rank> all_of(const Buffer &data) {
        if constexpr (D == 0)
            return {data.size() ? 1U : 0U};
        else
            return data.get_range();
    }

    template <class Buffer, int N>
    FERRY_APART_ accessor_state &open(const Buffer &data, range<N> size, id<N> offset,
                                      const property_list &properties) {
        auto &view = this->view_;
        view.size = size;
        view.whole = data.get_range();
        view.offset = offset;
        for (int d = 0; d < N; d++)
            require(size[d] <= view.whole[d] && offset[d] <= view.whole[d] - size[d], errc::invalid,
                    "the accessor's range runs past the end of its buffer");
        const bool has_no_init = properties.has_property<property::no_init>();
        require(!has_no_init || Mode != access_mode::read, errc::invalid,
                "an accessor that only reads cannot have no_init");
        view.state = shared(new accessor_state);
        accessor_state &state = *view.state.get();
        state.access = data.state_->access(Mode != access_mode::read,
                                           (has_no_init || Mode == access_mode::discard_write ||
                                            Mode == access_mode::discard_read_write) &&
                                               size == view.whole);
        ferry_sycl_buffer_retain(state.access.buffer);
        state.first_byte = state.access.offset + linear(offset, view.whole) * sizeof(T);
        state.properties = properties;
        return state;
    }

    template <class Buffer, int N>
    void open_on_host(const Buffer &data, range<N> size, id<N> offset,
                      const property_list &properties) {
        accessor_state &state = open(data, size, offset, properties);
        state.buffer = data.state_;
        this->view_.first = state.first_on(nullptr);
        check(ferry_sycl_begin_access(&state.access, &state.hold));
    }
};

} // namespace detail

// After the buffer and perhaps a handler come a range, an offset, a tag and properties, all
// optional. `make` gets the parameters, the range and offset, the mode and the target.
#define FERRY_ITEMS_(...) __VA_ARGS__
#define FERRY_TAGS_(make, parameters, ...)                                                       \
    make((), (FERRY_ITEMS_ parameters), (__VA_ARGS__), detail::usual_mode<U>, target::device)    \
        make((access_mode TagMode, target TagTarget, ),                                          \
             (FERRY_ITEMS_ parameters mode_tag_t<TagMode, TagTarget>, ), (__VA_ARGS__), TagMode, \
             TagTarget)
#define FERRY_FORMS_(make, ...)                                                                  \
    FERRY_TAGS_(make, (__VA_ARGS__), base::all_of(data), id<N>())                                \
    FERRY_TAGS_(make, (__VA_ARGS__ detail::given<range<N>> size, ), size, id<N>())               \
    FERRY_TAGS_(make, (__VA_ARGS__ detail::given<range<N>> size, detail::given<id<N>> offset, ), \
                size, offset)
#define FERRY_CONSTRUCTOR_(name, head, parameters)         \
    template <FERRY_ITEMS_ head class U, int N, class A,   \
              typename base::template when_fits<U, N> = 0> \
    name(buffer<U, N, A> &data, FERRY_ITEMS_ parameters const property_list &properties = {})
#define FERRY_GUIDE_(name, head, parameters)             \
    template <FERRY_ITEMS_ head class U, int N, class A> \
    name(buffer<U, N, A> &data, FERRY_ITEMS_ parameters const property_list & = {})

#define FERRY_PLACEHOLDER_(head, parameters, box, mode, target) \
    FERRY_CONSTRUCTOR_(accessor, head, parameters) {            \
        open_alone(data, FERRY_ITEMS_ box, properties);         \
    }
#define FERRY_FOR_HANDLER_(head, parameters, box, mode, target)        \
    FERRY_CONSTRUCTOR_(accessor, head, parameters) {                   \
        bind(h, open_for_command(data, FERRY_ITEMS_ box, properties)); \
    }
#define FERRY_FOR_HOST_(head, parameters, box, mode, target)    \
    FERRY_CONSTRUCTOR_(host_accessor, head, parameters) {       \
        this->open_on_host(data, FERRY_ITEMS_ box, properties); \
    }
#define FERRY_ACCESSOR_GUIDE_(head, parameters, box, mode, target) \
    FERRY_GUIDE_(accessor, head, parameters)->accessor<U, N, mode, target>;
#define FERRY_HOST_GUIDE_(head, parameters, box, mode, target) \
    FERRY_GUIDE_(host_accessor, head, parameters)->host_accessor<U, N, mode>;

namespace detail {
// Keeps a parameter out of deduction, so that a number or braces can stand for it.
template <class T> using given = typename std::enable_if<true, T>::type;
} // namespace detail

template <class T, int D, access_mode Mode, target Target, access::placeholder IsPlaceholder>
class accessor : public detail::buffer_elements<T, D, Mode>,
                 public detail::by_reference<accessor<T, D, Mode, Target, IsPlaceholder>> {
    using base = detail::buffer_elements<T, D, Mode>;
    static constexpr bool is_for_host =
        Target == target::host_task || Target == target::host_buffer;

  public:
    using typename base::value_type;
    template <access::decorated Decorated>
    using accessor_ptr = multi_ptr<value_type, access::address_space::global_space, Decorated>;

    accessor() = default;
    FERRY_FORMS_(FERRY_PLACEHOLDER_, )
    FERRY_FORMS_(FERRY_FOR_HANDLER_, handler &h, )

    template <class U, access_mode M, access::placeholder P,
              detail::when_narrowing<U, M, T, Mode> = 0>
    accessor(const accessor<U, D, M, Target, P> &other) {
        this->view_ = other.view_;
    }
    template <access::placeholder P,
              detail::when<P != IsPlaceholder && Mode != access_mode::read> = 0>
    accessor(const accessor<T, D, Mode, Target, P> &other) {
        this->view_ = other.view_;
    }

    // In DPC++, a host_accessor is an accessor.
    template <target X = Target, detail::when<X == target::host_buffer> = 0>
    accessor(const host_accessor<T, D, Mode> &other) {
        this->view_ = other.view_;
    }

    FERRY_ASSIGNMENT_(accessor)

    void swap(accessor &other) {
        std::swap(this->view_, other.view_);
    }
    bool is_placeholder() const {
        return this->view_.whole[0] & placeholder_bit;
    }

    auto get_pointer() const noexcept {
        if constexpr (is_for_host)
            return this->start();
        else if constexpr (Target == target::constant_buffer)
            return multi_ptr<T, access::address_space::constant_space>(
                const_cast<T *>(this->start()));
        else
            return accessor_ptr<access::decorated::legacy>(this->start());
    }

    template <access::decorated Decorated> accessor_ptr<Decorated> get_multi_ptr() const noexcept {
        return accessor_ptr<Decorated>(this->start());
    }

    detail::accessor_state *state_() const noexcept {
        return this->view_.state.get();
    }

    ferry_sycl_box box_(void *first) const {
        std::size_t size[3], whole[3];
        detail::store_reversed(size, this->view_.size);
        auto extents = this->view_.whole;
        extents[0] &= ~placeholder_bit;
        detail::store_reversed(whole, extents);
        return {first,   size[0] * sizeof(T),  size[1],
                size[2], whole[0] * sizeof(T), whole[0] * whole[1] * sizeof(T)};
    }

  private:
    // A kernel cannot read the shared state. So this lies in the buffer's first extent, which no
    // element's address depends on.
    static constexpr std::size_t placeholder_bit = ~(~std::size_t{0} >> 1);

    template <class... Arguments> void open_alone(const Arguments &...arguments) {
        if constexpr (Target == target::host_buffer) {
            this->open_on_host(arguments...);
        } else {
            open_for_command(arguments...).is_placeholder = true; // for objects of release 0.1.0
            this->view_.whole[0] |= placeholder_bit;
        }
    }

    template <class... Arguments>
    detail::accessor_state &open_for_command(const Arguments &...arguments) {
        detail::accessor_state &state = this->open(arguments...);
        state.access.is_for_host = is_for_host;
        return state;
    }

    void bind(handler &h, detail::accessor_state &state) {
        this->view_.first = state.first_on(is_for_host ? nullptr : h.device_().identity_());
        h.require(*this);
    }
};

template <class T, int D, access_mode Mode>
class host_accessor : public detail::buffer_elements<T, D, Mode>,
                      public detail::by_reference<host_accessor<T, D, Mode>> {
    using base = detail::buffer_elements<T, D, Mode>;

  public:
    using typename base::value_type;

    host_accessor() = default;
    FERRY_FORMS_(FERRY_FOR_HOST_, )

    template <class U, access_mode M, detail::when_narrowing<U, M, T, Mode> = 0>
    host_accessor(const host_accessor<U, D, M> &other) {
        this->view_ = other.view_;
    }

    FERRY_ASSIGNMENT_(host_accessor)

    void swap(host_accessor &other) {
        std::swap(this->view_, other.view_);
    }
    value_type *get_pointer() const noexcept {
        return this->start();
    }
};

FERRY_FORMS_(FERRY_ACCESSOR_GUIDE_, )
FERRY_FORMS_(FERRY_ACCESSOR_GUIDE_, handler &, )
FERRY_FORMS_(FERRY_HOST_GUIDE_, )
template <class T, int D, access_mode Mode>
accessor(host_accessor<T, D, Mode>) -> accessor<T, D, Mode, target::host_buffer>;

#undef FERRY_ITEMS_
#undef FERRY_TAGS_
#undef FERRY_FORMS_
#undef FERRY_CONSTRUCTOR_
#undef FERRY_GUIDE_
#undef FERRY_PLACEHOLDER_
#undef FERRY_FOR_HANDLER_
#undef FERRY_FOR_HOST_
#undef FERRY_ACCESSOR_GUIDE_
#undef FERRY_HOST_GUIDE_

} // namespace sycl

// NOLINTBEGIN(bugprone-std-namespace-modification, cert-dcl58-cpp): SYCL asks for it
template <class T, int D, sycl::access_mode Mode, sycl::target Target, sycl::access::placeholder P>
struct std::hash<sycl::accessor<T, D, Mode, Target, P>> : sycl::detail::hash_identity {};
template <class T, int D, sycl::access_mode Mode>
struct std::hash<sycl::host_accessor<T, D, Mode>> : sycl::detail::hash_identity {};
// NOLINTEND(bugprone-std-namespace-modification, cert-dcl58-cpp)

#include <sycl/detail/restore_macros.h>

#endif
