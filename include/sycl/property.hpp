// Lists of properties, for the constructors of queues, buffers and their kin.
#ifndef FERRY_SYCL_PROPERTY_HPP
#define FERRY_SYCL_PROPERTY_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/exception.hpp>

namespace sycl {
namespace detail {

// The base of each property. `Owner` says which classes take it.
template <template <class> class Owner> struct property_of {
    template <class Object> using belongs_to = Owner<Object>;
};

template <class Property, class Object, class = void> struct belongs : std::false_type {};
template <class Property, class Object>
struct belongs<Property, Object, std::void_t<typename Property::template belongs_to<Object>>>
    : Property::template belongs_to<Object> {};

template <template <class> class Owner>
std::true_type derives_from_property(const property_of<Owner> *);
std::false_type derives_from_property(...);

struct property_node : counted {
    const void *key = nullptr;
    shared<property_node> next;
};

template <class Property> struct property_value final : property_node {
    explicit property_value(const Property &given) : value(given) {
        key = &type_key<Property>;
    }
    Property value;
};

} // namespace detail

template <class Property>
struct is_property : decltype(detail::derives_from_property(
                         static_cast<std::remove_reference_t<Property> *>(nullptr))){};
template <class Property> inline constexpr bool is_property_v = is_property<Property>::value;

template <class Property, class Object>
struct is_property_of : std::bool_constant<detail::belongs<Property, Object>::value> {};
template <class Property, class Object>
inline constexpr bool is_property_of_v = is_property_of<Property, Object>::value;

class property_list {
  public:
    template <class... Properties, detail::when<(is_property_v<Properties> && ...)> = 0>
    property_list(const Properties &...given) {
        (add(new detail::property_value<Properties>(given)), ...);
    }

    template <class Property> bool has_property() const noexcept {
        return find(&detail::type_key<Property>) != nullptr;
    }

    template <class Property> Property get_property() const {
        detail::require(has_property<Property>(), errc::invalid,
                        "the object was not given this property");
        return static_cast<const detail::property_value<Property> *>(
                   find(&detail::type_key<Property>))
            ->value;
    }

    // Returns a copy whose first word is not zero. An empty list gets a node that is no property.
    property_list never_null_() const {
        property_list copy = *this;
        if (!first_.get())
            copy.add(new detail::property_value<property_list *>(nullptr));
        return copy;
    }

  private:
    void add(detail::property_node *node) noexcept {
        node->next = first_;
        first_ = detail::shared(node);
    }

    const detail::property_node *find(const void *key) const noexcept {
        const detail::property_node *node = first_.get();
        while (node && node->key != key)
            node = node->next.get();
        return node;
    }

    detail::shared<detail::property_node> first_;
};

namespace detail {

// A base of the classes that take properties. Kernels may copy it.
class with_properties {
  public:
    with_properties() = default;
    explicit with_properties(const property_list &given) : properties_(given) {}

    template <class Property> bool has_property() const noexcept {
        return properties_.has_property<Property>();
    }
    template <class Property> Property get_property() const {
        return properties_.get_property<Property>();
    }

  private:
    property_list properties_;
};

} // namespace detail
} // namespace sycl

#include <sycl/detail/restore_macros.h>

#endif
