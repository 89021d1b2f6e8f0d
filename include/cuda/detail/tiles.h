// The cooperative groups within a block: tiles, and any set of a warp's lanes.
#ifndef FERRY_CUDA_DETAIL_TILES_H
#define FERRY_CUDA_DETAIL_TILES_H

#include "blocks.h"

namespace ferry_detail {

// The votes of a group within a warp. `Group` has members(), and ranks_of() to renumber a mask.
// clang-format off
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): a tile must stay an aggregate
template <class Group> struct lane_group {
    FERRY_DEVICE_ void sync() const { ferry_warp_sync_(self().members()); }
    FERRY_DEVICE_ unsigned size() const { return self().num_threads(); }
    FERRY_DEVICE_ int any(int holds) const { return __any_sync(self().members(), holds); }
    FERRY_DEVICE_ int all(int holds) const { return __all_sync(self().members(), holds); }
    FERRY_DEVICE_ unsigned ballot(int holds) const { return self().ranks_of(ferry_warp_ballot_(self().members(), holds)); }
    template <class T> FERRY_DEVICE_ unsigned match_any(T value) const { return self().ranks_of(match(self().members(), value)); }
    template <class T> FERRY_DEVICE_ unsigned match_all(T value, int &are_equal) const {
        return self().ranks_of((unsigned)__match_all_sync(self().members(), value, &are_equal));
    }

  private:
    FERRY_DEVICE_ const Group &self() const { return static_cast<const Group &>(*this); }
};

template <unsigned Size> struct warp_tile : lane_group<warp_tile<Size>> {
    static FERRY_DEVICE_ constexpr unsigned num_threads() { return Size; }
    static FERRY_DEVICE_ constexpr unsigned size() { return Size; }
    static FERRY_DEVICE_ unsigned thread_rank() { return ferry_op_lane_() % Size; }
    static FERRY_DEVICE_ unsigned first_lane() { return Size == 32 ? 0 : ferry_op_lane_() & -Size; }
    static FERRY_DEVICE_ unsigned members() { return ~0U >> (32 - Size) << first_lane(); }
    static FERRY_DEVICE_ unsigned ranks_of(unsigned lanes) { return lanes >> first_lane(); }

    template <class T> FERRY_DEVICE_ T shfl(T value, int rank) const { return shuffle(members(), value, FERRY_FROM_LANE_, rank, Size); }
    template <class T> FERRY_DEVICE_ T shfl_up(T value, unsigned by) const { return shuffle(members(), value, FERRY_FROM_BELOW_, by, Size); }
    template <class T> FERRY_DEVICE_ T shfl_down(T value, unsigned by) const { return shuffle(members(), value, FERRY_FROM_ABOVE_, by, Size); }
    template <class T> FERRY_DEVICE_ T shfl_xor(T value, unsigned bits) const { return shuffle(members(), value, FERRY_FROM_FLIPPED_, bits, Size); }
};
// clang-format on

} // namespace ferry_detail

namespace cooperative_groups {

// A tile has a power of two of consecutive threads.
template <unsigned Size, class Parent = void>
class thread_block_tile : public ferry_detail::warp_tile<Size> {
    static_assert(Size <= 32 && Size > 0 && (Size & (Size - 1)) == 0,
                  "Ferry's tiles have 1, 2, 4, 8, 16 or 32 threads");
    unsigned rank_, count_;

  public:
    FERRY_DEVICE_ thread_block_tile(unsigned rank, unsigned count) : rank_(rank), count_(count) {}
    template <class Other>
    FERRY_DEVICE_ thread_block_tile(const thread_block_tile<Size, Other> &tile)
        : rank_(tile.meta_group_rank()), count_(tile.meta_group_size()) {}

    FERRY_DEVICE_ unsigned meta_group_rank() const {
        return rank_;
    }

    FERRY_DEVICE_ unsigned meta_group_size() const {
        return count_;
    }
};

template <unsigned Size, class Parent>
FERRY_DEVICE_ thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    return {(unsigned)parent.thread_rank() / Size, ((unsigned)parent.size() + Size - 1) / Size};
}

FERRY_DEVICE_ thread_block_tile<1> this_thread() {
    return {0, 1};
}

class coalesced_group : public ferry_detail::lane_group<coalesced_group> {
    unsigned members_, rank_, count_;

  public:
    // clang-format off
    FERRY_DEVICE_ explicit coalesced_group(unsigned members, unsigned rank = 0, unsigned count = 1)
        : members_(members), rank_(rank), count_(count) {}

    FERRY_DEVICE_ unsigned members() const { return members_; }
    FERRY_DEVICE_ unsigned num_threads() const { return __popc(members_); }
    FERRY_DEVICE_ unsigned thread_rank() const { return __popc(members_ & ((1U << ferry_op_lane_()) - 1)); }
    FERRY_DEVICE_ unsigned meta_group_rank() const { return rank_; }
    FERRY_DEVICE_ unsigned meta_group_size() const { return count_; }
    template <class T> FERRY_DEVICE_ T shfl_up(T value, unsigned by) const { return from(value, thread_rank() - by); }
    template <class T> FERRY_DEVICE_ T shfl_down(T value, unsigned by) const { return from(value, thread_rank() + by); }
    template <class T> FERRY_DEVICE_ T shfl(T value, unsigned rank) const { return from(value, rank < size() ? rank : rank % size()); }
    // clang-format on

    FERRY_DEVICE_ unsigned lane_of(unsigned rank) const {
        return rank == 0         ? __ffs((int)members_) - 1
               : members_ == ~0U ? rank
                                 : ferry_detail::select_bit(members_, rank);
    }

    FERRY_DEVICE_ unsigned ranks_of(unsigned lanes) const {
        if (members_ == ~0U)
            return lanes;
        unsigned ranks = 0;
        for (unsigned left = members_, bit = 1; left; left &= left - 1, bit <<= 1)
            ranks |= lanes & left & -left ? bit : 0;
        return ranks;
    }

  private:
    // A rank that does not exist gives the caller's own value.
    template <class T> FERRY_DEVICE_ T from(T value, unsigned rank) const {
        unsigned lane = rank == 0 || rank < size() ? lane_of(rank) : ferry_op_lane_();
        return ferry_detail::shuffle(members_, value, FERRY_FROM_LANE_, lane, 32);
    }
};

FERRY_DEVICE_ coalesced_group coalesced_threads() {
    return coalesced_group(ferry_warp_active_());
}

FERRY_DEVICE_ coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
    unsigned first = parent.thread_rank() / size * size, end = first + size;
    unsigned beyond = end < parent.size() ? ~0U << parent.lane_of(end) : 0;
    return coalesced_group(parent.members() & ~0U << parent.lane_of(first) & ~beyond, first / size,
                           (parent.size() + size - 1) / size);
}

template <class Group>
FERRY_DEVICE_ coalesced_group binary_partition(const Group &parent, bool holds) {
    unsigned present = ferry_warp_ballot_(parent.members(), 1);
    unsigned votes = ferry_warp_ballot_(parent.members(), holds);
    bool is_split = votes && votes != present;
    return coalesced_group(holds ? votes : present & ~votes, is_split && holds, 1 + is_split);
}

// The parts are numbered in the order of their first lanes.
template <class Group, class Label>
FERRY_DEVICE_ coalesced_group labeled_partition(const Group &parent, Label label) {
    unsigned same = ferry_detail::match(parent.members(), label), first = same & -same;
    unsigned firsts = ferry_warp_ballot_(parent.members(), first == 1U << ferry_op_lane_());
    return coalesced_group(same, __popc(firsts & (first - 1)), __popc(firsts));
}

} // namespace cooperative_groups

#endif
