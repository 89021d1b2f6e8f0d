// sycl_ext_oneapi_sub_group_mask: a bit for each lane of a sub-group, and the ballot that makes it.
#ifndef FERRY_SYCL_SUB_GROUP_MASK_HPP
#define FERRY_SYCL_SUB_GROUP_MASK_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/detail/sub_group.hpp>
#include <sycl/detail/thin.hpp>

#define SYCL_EXT_ONEAPI_SUB_GROUP_MASK 2

namespace sycl::ext::oneapi {

namespace detail {

// This is private to DPC++, but the radix sort of oneDPL 2022.7 calls it.
struct Builder {
    template <class Mask> static Mask createSubGroupMask(std::uint64_t bits, std::size_t) {
        return Mask(bits);
    }
};

} // namespace detail

// The size is a constant of the kernel, so the bits that it leaves unused cost nothing.
class sub_group_mask {
    using word = __uint128_t;

  public:
    static constexpr std::size_t max_bits = 8 * sizeof(word);

    class reference {
      public:
        reference(const reference &) = default;
        reference &operator=(bool value) {
            mask_.set(bit_, value);
            return *this;
        }
        // NOLINTNEXTLINE(cert-oop54-cpp): it assigns the bit
        reference &operator=(const reference &other) {
            return *this = static_cast<bool>(other);
        }
        operator bool() const {
            return mask_.test(bit_);
        }
        bool operator~() const {
            return !*this;
        }
        reference &flip() {
            return *this = !*this;
        }

      private:
        friend sub_group_mask;
        reference(sub_group_mask &mask, id<1> bit) : mask_(mask), bit_(bit) {}

        sub_group_mask &mask_;
        id<1> bit_;
    };

    sub_group_mask() = default;
    sub_group_mask(unsigned long long bits) {
        insert_bits(bits);
    }
    template <class T, std::size_t N> sub_group_mask(const marray<T, N> &bits) {
        insert_bits(bits);
    }

    bool operator[](id<1> bit) const {
        return test(bit);
    }
    reference operator[](id<1> bit) {
        return {*this, bit};
    }
    bool test(id<1> bit) const {
        return bits_ & only(bit);
    }
    bool all() const {
        return bits_ == first(size_);
    }
    bool any() const {
        return bits_;
    }
    bool none() const {
        return !bits_;
    }
    std::uint32_t count() const {
        return static_cast<std::uint32_t>(__builtin_popcountg(bits_));
    }
    std::uint32_t size() const {
        return size_;
    }
    id<1> find_low() const {
        return bits_ ? static_cast<std::size_t>(__builtin_ctzg(bits_)) : size_;
    }
    id<1> find_high() const {
        return bits_ ? max_bits - 1 - static_cast<std::size_t>(__builtin_clzg(bits_)) : size_;
    }

    // These take an integer, or an marray of integers.
    template <class T> void insert_bits(const T &bits, id<1> position = 0) {
        word given = 0;
        __builtin_memcpy(&given, &bits, sizeof bits < sizeof given ? sizeof bits : sizeof given);
        assign((bits_ & ~up(first(8 * sizeof bits), position)) | up(given, position));
    }

    template <class T> void extract_bits(T &out, id<1> position = 0) const {
        word wanted = (*this >> position).bits_;
        out = T();
        __builtin_memcpy(static_cast<void *>(&out), &wanted,
                         sizeof out < sizeof wanted ? sizeof out : sizeof wanted);
    }

    void set() {
        bits_ = first(size_);
    }
    void set(id<1> bit, bool value = true) {
        assign(value ? bits_ | only(bit) : bits_ & ~only(bit));
    }
    void reset() {
        bits_ = 0;
    }
    void reset(id<1> bit) {
        set(bit, false);
    }
    void reset_low() {
        bits_ &= bits_ - 1;
    }
    void reset_high() {
        reset(find_high());
    }
    void flip() {
        assign(~bits_);
    }
    void flip(id<1> bit) {
        assign(bits_ ^ only(bit));
    }

    bool operator==(const sub_group_mask &other) const {
        return bits_ == other.bits_;
    }
    bool operator!=(const sub_group_mask &other) const {
        return bits_ != other.bits_;
    }
    sub_group_mask &operator&=(const sub_group_mask &other) {
        return assign(bits_ & other.bits_);
    }
    sub_group_mask &operator|=(const sub_group_mask &other) {
        return assign(bits_ | other.bits_);
    }
    sub_group_mask &operator^=(const sub_group_mask &other) {
        return assign(bits_ ^ other.bits_);
    }
    sub_group_mask &operator<<=(std::size_t shift) {
        return assign(up(bits_, shift));
    }
    sub_group_mask &operator>>=(std::size_t shift) {
        return assign(shift < size_ ? bits_ >> shift : 0);
    }
    sub_group_mask operator~() const {
        return sub_group_mask(*this).assign(~bits_);
    }
    sub_group_mask operator<<(std::size_t shift) const {
        return sub_group_mask(*this) <<= shift;
    }
    sub_group_mask operator>>(std::size_t shift) const {
        return sub_group_mask(*this) >>= shift;
    }
    friend sub_group_mask operator&(sub_group_mask a, const sub_group_mask &b) {
        return a &= b;
    }
    friend sub_group_mask operator|(sub_group_mask a, const sub_group_mask &b) {
        return a |= b;
    }
    friend sub_group_mask operator^(sub_group_mask a, const sub_group_mask &b) {
        return a ^= b;
    }

  private:
    static word up(word bits, std::size_t shift) {
        return shift < max_bits ? bits << shift : 0;
    }
    static word only(std::size_t bit) {
        return up(1, bit);
    }
    static word first(std::size_t count) {
        return only(count) - 1;
    }

    sub_group_mask &assign(word bits) {
        bits_ = bits & first(size_);
        return *this;
    }

    word bits_ = 0;
    std::uint32_t size_ = ferry_lane_count();
};

template <class Group, sycl::detail::when<Group::fence_scope == memory_scope::sub_group> = 0>
FERRY_THIN_ sub_group_mask group_ballot(Group g, bool predicate = true) {
    sub_group_mask votes;
    votes.insert_bits(ferry_ballot(g.members_(), predicate));
    return votes;
}

} // namespace sycl::ext::oneapi

#include <sycl/detail/restore_macros.h>

#endif
