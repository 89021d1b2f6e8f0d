// sycl_ext_oneapi_properties: lists whose properties are part of their type.
#ifndef FERRY_SYCL_PROPERTIES_HPP
#define FERRY_SYCL_PROPERTIES_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/detail/base.hpp>

#define SYCL_EXT_ONEAPI_PROPERTIES 1

namespace sycl::detail {

template <class... Parameters> struct parameters {};
template <class Only> struct parameters<Only> {
    using value_t = Only;
};
template <class T, T Value> struct parameters<std::integral_constant<T, Value>> {
    using value_t = std::integral_constant<T, Value>;
    static constexpr T value = Value;
};

template <auto Value> using constant = std::integral_constant<decltype(Value), Value>;

template <class Key> constexpr const char *spelling_of() {
    return __PRETTY_FUNCTION__;
}

// A list is sorted by the names of its keys. Returns which of `All` takes the place of `Value`.
template <class Value, class... All> constexpr std::size_t sorted_index() {
    constexpr const char *names[] = {spelling_of<typename All::key_t>()...};
    constexpr bool is_value[] = {std::is_same_v<Value, All>...};
    for (std::size_t i = 0; i < sizeof...(All); i++) {
        std::size_t rank = 0;
        for (const char *other : names)
            rank += __builtin_strcmp(other, names[i]) < 0;
        if (is_value[rank])
            return i;
    }
    return 0;
}

template <class Value, class... All>
using sorted_value = __type_pack_element<sorted_index<Value, All...>(), All...>;

template <class Value> using key_type = typename Value::key_t;
template <class Value, class Key>
inline constexpr bool has_key = std::is_same_v<key_type<Value>, Key>;

template <class Key, class... Values>
inline constexpr std::size_t count_of_key = (std::size_t{0} + ... + has_key<Values, Key>);

template <class Key, class... Values> struct value_of_key {};
template <class Key, class First, class... Rest>
struct value_of_key<Key, First, Rest...>
    : std::conditional_t<has_key<First, Key>, std::enable_if<true, First>,
                         value_of_key<Key, Rest...>> {};

template <class Value> constexpr Value pick_value() {
    return {};
}
template <class Value, class First, class... Rest>
constexpr Value pick_value(const First &first, const Rest &...rest) {
    if constexpr (std::is_same_v<Value, First>)
        return first;
    else
        return detail::pick_value<Value>(rest...);
}

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <class Key, class... Parameters>
struct property_value : sycl::detail::parameters<Parameters...> {
    using key_t = Key;

    template <class... Others>
    constexpr bool operator==(property_value<Key, Others...> other) const {
        return std::is_same_v<property_value, decltype(other)>;
    }
    template <class... Others>
    constexpr bool operator!=(property_value<Key, Others...> other) const {
        return !(*this == other);
    }

    // For the sizes of a work-group.
    constexpr std::size_t operator[](int dimension) const {
        const std::size_t sizes[] = {Parameters::value...};
        return sizes[dimension];
    }
};

// Each property has a `key_t`. One whose value is known only at run time is its own key.
template <class... Values> class properties : Values... {
    static_assert(((sycl::detail::count_of_key<typename Values::key_t, Values...> == 1) && ...),
                  "a list can have each property only once");
    template <class Key> using value_of = typename sycl::detail::value_of_key<Key, Values...>::type;

  public:
    template <class... Given, sycl::detail::when<(std::is_base_of_v<Given, properties> && ...)> = 0>
    constexpr properties([[maybe_unused]] Given... given)
        : Values(sycl::detail::pick_value<Values>(given...))... {}

    template <class Key> static constexpr bool has_property() {
        return sycl::detail::count_of_key<Key, Values...> != 0;
    }

    template <class Key, sycl::detail::when<!std::is_base_of_v<Key, properties>> = 0>
    static constexpr auto get_property() {
        static_assert(has_property<Key>(), "the list lacks this property");
        return value_of<Key>();
    }
    template <class Key, sycl::detail::when<std::is_base_of_v<Key, properties>> = 0>
    constexpr Key get_property() const {
        return static_cast<const Key &>(*this);
    }
};

template <class T> struct is_property_list : std::false_type {};
template <class... Values> struct is_property_list<properties<Values...>> : std::true_type {};
template <class T> inline constexpr bool is_property_list_v = is_property_list<T>::value;

template <class... Given, sycl::detail::when<!(is_property_list_v<Given> || ...)> = 0>
properties(Given...) -> properties<sycl::detail::sorted_value<Given, Given...>...>;

using empty_properties_t = properties<>;

// Several extensions take this promise, of which Ferry makes no use.
struct alignment_key {
    template <int Bytes>
    using value_t = property_value<alignment_key, sycl::detail::constant<Bytes>>;
};
template <int Bytes> inline constexpr alignment_key::value_t<Bytes> alignment{};

} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

// A base of the classes that answer for their list.
template <class Properties> struct with_property_list {
    template <class Key> static constexpr bool has_property() {
        return Properties::template has_property<Key>();
    }
    template <class Key> static constexpr auto get_property() {
        return Properties::template get_property<Key>();
    }
};

} // namespace sycl::detail

#include <sycl/detail/restore_macros.h>

#endif
