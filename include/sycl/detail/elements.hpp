// What all accessors share: reaching the elements of a box within an array.
#ifndef FERRY_SYCL_ELEMENTS_HPP
#define FERRY_SYCL_ELEMENTS_HPP

#include <iterator>
#include <sycl/detail/command.hpp>

namespace sycl::detail {

// Visits a box row by row.
template <class T, int D> class box_iterator {
  public:
    using iterator_category = std::random_access_iterator_tag;
    using value_type = std::remove_const_t<T>;
    using difference_type = std::ptrdiff_t;
    using pointer = T *;
    using reference = T &;

    box_iterator() = default;
    box_iterator(T *first, range<D> size, range<D> whole, difference_type at)
        : first_(first), size_(size), whole_(whole), at_(at) {}
    template <class U, when<std::is_same_v<const U, T> && !std::is_const_v<U>> = 0>
    box_iterator(const box_iterator<U, D> &other)
        : box_iterator(other.first_, other.size_, other.whole_, other.at_) {}

    T &operator*() const {
        return first_[linear(unflatten(static_cast<std::size_t>(at_), size_), whole_)];
    }
    T *operator->() const {
        return &**this;
    }
    T &operator[](difference_type step) const {
        return *(*this + step);
    }

    box_iterator &operator+=(difference_type step) {
        at_ += step;
        return *this;
    }
    box_iterator &operator-=(difference_type step) {
        return *this += -step;
    }
    box_iterator &operator++() {
        return *this += 1;
    }
    box_iterator &operator--() {
        return *this -= 1;
    }
    box_iterator operator++(int) {
        return ++*this - 1;
    }
    box_iterator operator--(int) {
        return --*this + 1;
    }

    friend box_iterator operator+(box_iterator a, difference_type step) {
        return a += step;
    }
    friend box_iterator operator+(difference_type step, box_iterator a) {
        return a += step;
    }
    friend box_iterator operator-(box_iterator a, difference_type step) {
        return a -= step;
    }
    friend difference_type operator-(const box_iterator &a, const box_iterator &b) {
        return a.at_ - b.at_;
    }
    friend bool operator==(const box_iterator &a, const box_iterator &b) {
        return a.at_ == b.at_;
    }
    friend bool operator!=(const box_iterator &a, const box_iterator &b) {
        return a.at_ != b.at_;
    }
    friend bool operator<(const box_iterator &a, const box_iterator &b) {
        return a.at_ < b.at_;
    }
    friend bool operator>(const box_iterator &a, const box_iterator &b) {
        return a.at_ > b.at_;
    }
    friend bool operator<=(const box_iterator &a, const box_iterator &b) {
        return a.at_ <= b.at_;
    }
    friend bool operator>=(const box_iterator &a, const box_iterator &b) {
        return a.at_ >= b.at_;
    }

  private:
    template <class, int> friend class box_iterator;

    T *first_ = nullptr;
    range<D> size_, whole_;
    difference_type at_ = 0;
};

// What a subscript gives: a reference, or for access_mode::atomic the old sycl::atomic.
template <class T, access::address_space Space, bool IsAtomic> struct element {
    using type = T &;
    static type at(T *place) {
        return *place;
    }
};

template <class T, access::address_space Space> struct element<T, Space, true> {
    using type = atomic<T, Space>;
    static type at(T *place) {
        return type(multi_ptr<T, Space>(place));
    }
};

// What is left of an accessor after some of its subscripts.
template <class Element, class T, int Left> struct slice {
    T *first;
    std::size_t columns;

    decltype(auto) operator[](std::size_t index) const {
        if constexpr (Left == 1)
            return Element::at(first + index);
        else
            return slice<Element, T, 1>{first + index * columns, columns};
    }
};

// An accessor's fields, whatever its elements are.
template <int N> struct view {
    view() = default;
    view(const view &other)
        : first(other.first), size(other.size), whole(other.whole), offset(other.offset),
          state(other.state) {
        accessor_copied(state.get(), first);
    }
    view &operator=(const view &) = default;

    void *first = nullptr; // element of the box; in local memory, its distance from the start
    range<N> size, whole;
    id<N> offset;
    shared<accessor_state> state;
};

template <class T, int D, access::address_space Space, bool IsAtomic = false> class elements {
  protected:
    static constexpr int rank = D ? D : 1;
    static constexpr bool is_local = Space == access::address_space::local_space;
    using one = element<T, Space, IsAtomic>;
    struct nothing {};

  public:
    using value_type = T;
    using reference = T &;
    using const_reference = const T &;
    using iterator = std::conditional_t<rank == 1 || is_local, T *, box_iterator<T, rank>>;
    using const_iterator =
        std::conditional_t<rank == 1 || is_local, const T *, box_iterator<const T, rank>>;
    using reverse_iterator = std::reverse_iterator<iterator>;
    using const_reverse_iterator = std::reverse_iterator<const_iterator>;
    using difference_type = std::ptrdiff_t;
    using size_type = std::size_t;

    size_type size() const noexcept {
        return view_.size.size();
    }
    size_type byte_size() const noexcept {
        return size() * sizeof(T);
    }
    size_type max_size() const noexcept {
        return PTRDIFF_MAX / sizeof(T);
    }
    bool empty() const noexcept {
        return size() == 0;
    }
    std::size_t get_size() const noexcept {
        return byte_size();
    }
    std::size_t get_count() const noexcept {
        return size();
    }
    range<rank> get_range() const {
        return view_.size;
    }

    template <class Property> bool has_property() const noexcept {
        return view_.state && view_.state->properties.template has_property<Property>();
    }
    template <class Property> Property get_property() const {
        return (view_.state ? view_.state->properties : property_list())
            .template get_property<Property>();
    }

    // No conversion template would serve built-in operators.
    operator std::conditional_t<D == 0, typename one::type, nothing>() const {
        return one::at(first());
    }

    typename one::type operator[](id<rank> index) const {
        return one::at(first() + linear(index, view_.whole));
    }

    // With one dimension, a number converts to an id.
    template <int N = D, when<(N > 1)> = 0>
    slice<one, T, rank - 1> operator[](std::size_t index) const {
        return {first() + index * view_.whole[1] * (N == 3 ? view_.whole[N - 1] : 1),
                view_.whole[N - 1]};
    }

    iterator begin() const noexcept {
        return iterator_at(0);
    }
    iterator end() const noexcept {
        return iterator_at(static_cast<difference_type>(size()));
    }
    const_iterator cbegin() const noexcept {
        return begin();
    }
    const_iterator cend() const noexcept {
        return end();
    }
    reverse_iterator rbegin() const noexcept {
        return reverse_iterator(end());
    }
    reverse_iterator rend() const noexcept {
        return reverse_iterator(begin());
    }
    const_reverse_iterator crbegin() const noexcept {
        return rbegin();
    }
    const_reverse_iterator crend() const noexcept {
        return rend();
    }

    const void *identity_() const noexcept {
        return view_.state.get();
    }

    view<rank> view_;

  protected:
    // The mask changes no offset, but lets the compiler join neighboring accesses.
    T *first() const noexcept {
        if constexpr (!is_local)
            return static_cast<T *>(view_.first);
        else if constexpr (alignof(T) <= local_alignment)
            return reinterpret_cast<T *>(
                static_cast<char *>(ferry_local_memory()) +
                static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(view_.first) &
                                      -local_alignment));
        else
            return reinterpret_cast<T *>(
                __builtin_align_up(static_cast<char *>(ferry_local_memory()) +
                                       reinterpret_cast<std::uintptr_t>(view_.first),
                                   alignof(T)));
    }

    // Of the whole array.
    T *start() const noexcept {
        return first() - linear(view_.offset, view_.whole);
    }

  private:
    iterator iterator_at(difference_type at) const noexcept {
        if constexpr (std::is_pointer_v<iterator>)
            return first() + at;
        else
            return {first(), view_.size, view_.whole, at};
    }
};

} // namespace sycl::detail

#endif
