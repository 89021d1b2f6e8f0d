// Lists a GPU's candidates, and estimates what the shape of each one's launch does to its time. The
// compiler adds an estimate for the code. The constants were measured on an H200.
#include "runtime/compile/autotune/tuner.h"

#include <string.h>

enum { MIN_THREADS = 32, USUAL_THREADS = 256 };

// With fewer, the compute units get uneven shares.
static const double fewest_groups_per_unit = 2;

// These count the threads on each compute unit. With fewer than the first, a GPU cannot hide its
// latencies. Up to the others, each thread may have four times and twice the usual registers.
static const double busy_threads = 256, few_threads = 512, full_threads = 1024;

// So many fit on each.
static const double resident_threads = 2048;

// A GPU takes this long to start a group. At most the second's share of a launch is put down to it.
static const double group_start_seconds = 0.6e-9, most_starting_share = 0.6;

// Of a launch's time, about this share follows the work of the busiest compute unit.
static const double throughput_share = 0.4;

// The first candidate leads, so it leaves the program's groups only for this gain.
static const double worthwhile_estimate = 0.9;

// A way to run a kernel. Each thread takes `width` by `height` work-items. A group has at most
// `threads` where that is free to choose, and 0 keeps the program's.
typedef struct gpu_form {
    uint32_t threads, width, height;
} gpu_form;

// The groups that the hardware gets.
typedef struct grid {
    double groups, threads, tile;
} grid;

static double units_of(const survey *found) {
    return found->own->general.device->info.compute_units;
}

static group_bounds program_group(const survey *found, const known_values *known) {
    return found->own->general.traits.is_openmp ? found->own->general.traits.group : known->group;
}

static grid grid_of(const survey *found, const known_values *known) {
    const uint32_t *other = known->regrouped;
    double tile = (double)(larger(known->width, 1) * larger(known->height, 1)),
           threads =
               other[0] ? other[0] * other[1] * other[2] : program_group(found, known).limit / tile;
    return (grid){found->launched_items / tile / threads, threads, tile};
}

static uint32_t groups_per_unit(const survey *found, grid launch) {
    double share = launch.groups / units_of(found);
    return share < UINT16_MAX ? (uint32_t)(share + 0.99) + (share < 0.01) : UINT16_MAX;
}

// Doubles one side of a group while it is shorter than the range and `limit`.
static uint32_t grown(uint32_t side, uint64_t range, uint32_t limit) {
    while (side < range && 2 * side <= limit)
        side *= 2;
    return side;
}

// A group that was one row stays one. Otherwise each row is a sub-group, if the range is that wide.
static void shape_threads(const survey *found, gpu_form form, bool is_row, uint32_t shape[3]) {
    uint64_t columns = divide_up(found->range[0], form.width);
    shape[0] = grown(1, columns, is_row ? form.threads : MIN_THREADS);
    shape[1] = grown(1, divide_up(found->range[1], form.height), form.threads / shape[0]);
    shape[2] = grown(1, found->range[2],
                     (uint32_t)smaller(form.threads / shape[0] / shape[1],
                                       found->own->general.device->max_group_depth));
    shape[0] = grown(shape[0], columns, form.threads / shape[1] / shape[2]);
}

// Ferry's own groups are replaced, and the program's are only mapped onto other hardware groups.
static void choose_threads(const survey *found, gpu_form form, known_values *known) {
    double all = found->launched_items / form.width / form.height;
    while (form.threads > MIN_THREADS &&
           all / form.threads < fewest_groups_per_unit * units_of(found))
        form.threads /= 2;
    group_bounds given = program_group(found, known);
    uint32_t shape[3];
    shape_threads(found, form, given.size[1] * given.size[2] == 1, shape);
    group_bounds items = {{shape[0] * form.width, shape[1] * form.height, shape[2]}, 0};
    items.limit = items.size[0] * items.size[1] * items.size[2];
    bool is_own = known->has_auto_size && !found->own->general.traits.is_openmp;
    if (is_own && items.limit <= MAX_GROUP_SIZE) {
        known->group = items;
        known->has_whole_groups = false;
    } else if (found->described.may_regroup && memcmp(&items, &given, sizeof items) != 0 &&
               (!is_own || found->special->group[0])) {
        memcpy(known->regrouped, shape, sizeof shape);
    }
}

// Registers that no other group is waiting for cost nothing.
static known_values apply_form(const survey *found, gpu_form form) {
    known_values known = found->known;
    if (form.threads && program_group(found, &known).size[0])
        choose_threads(found, form, &known);
    known.width = form.width;
    known.height = form.height > 1 ? form.height : 0;
    grid launch = grid_of(found, &known);
    double resident = groups_per_unit(found, launch) * launch.threads;
    if (found->own->general.device->target_info->has_register_budget && resident <= full_threads)
        known.spends_registers = resident <= few_threads ? REGISTERS_MOST : REGISTERS_MORE;
    return known;
}

// Returns the factor by which too few threads slow a launch down.
static double starvation_of(const survey *found, grid launch) {
    double threads = launch.groups * launch.threads / units_of(found);
    return threads < full_threads ? 1.5 - 0.5 * threads / full_threads : 1;
}

// A group of fewer threads than a warp takes as long as a whole one.
static double work_of(const survey *found, grid launch) {
    double lanes = launch.threads < (double)MIN_THREADS ? (double)MIN_THREADS : launch.threads;
    return groups_per_unit(found, launch) * lanes * launch.tile;
}

static time_shares shares_of(const survey *found, const known_values *known) {
    grid given = grid_of(found, &found->known), own = grid_of(found, known);
    double starting = found->seconds > 0 ? given.groups * group_start_seconds / found->seconds : 0;
    starting = most_starting_share * (starting < 1 ? starting : 1);
    double work = work_of(found, own) / work_of(found, given);
    return (time_shares){starting * own.groups / given.groups,
                         (1 - starting) * (1 + throughput_share * (work - 1)) *
                             starvation_of(found, own) / starvation_of(found, given)};
}

static bool is_possible(const survey *found, const known_values *known) {
    group_bounds group = program_group(found, known);
    grid launch = grid_of(found, known);
    if (launch.threads > (double)found->own->general.device->info.max_group_size)
        return false;
    if (launch.tile <= 1)
        return true;
    const image_traits *general = &found->own->general.traits;
    // The work-items of a sub-group each need a thread.
    bool uses_sub_group = found->described.may_regroup && found->described.cooperative;
    if (uses_sub_group || (general->is_openmp && general->mode != MODE_SPMD))
        return false;
    bool is_busy = launch.threads >= (double)MIN_THREADS && launch.groups >= units_of(found) &&
                   launch.groups * launch.threads >= busy_threads * units_of(found);
    return group.size[0] && group.size[0] % known->width == 0 &&
           group.size[1] % larger(known->height, 1) == 0 &&
           (is_busy || found->own->mode == AUTOTUNE_EAGER);
}

static void offer(survey *found, known_values known) {
    if (is_possible(found, &known))
        add_candidate(found, known, shares_of(found, &known));
}

static void offer_form(survey *found, uint32_t threads, uint32_t width, uint32_t height) {
    offer(found, apply_form(found, (gpu_form){threads, width, height}));
}

// A small launch already has more registers, and a large one would pay for them in occupancy.
static void offer_other_registers(survey *found) {
    known_values known = apply_form(found, (gpu_form){0, 1, 1});
    known.spends_registers = known.spends_registers ? REGISTERS_USUAL : REGISTERS_MORE;
    if (found->own->general.device->target_info->has_register_budget)
        offer(found, known);
}

// Small OpenMP teams wait less for each other, and waste fewer threads on a short inner loop. They
// are made as small as still fills the device. Those of one sub-group are a variant of their own.
static void offer_smaller_teams(survey *found) {
    const image_traits *general = &found->own->general.traits;
    if (!general->takes_small_teams)
        return;
    double teams = found->launched_items / general->group.limit;
    teams = found->items < teams ? found->items : teams; // the others get no iteration
    uint32_t threads = 2 * (uint32_t)found->own->general.device->info.subgroup_size;
    while (threads < general->group.limit && teams * threads < resident_threads * units_of(found))
        threads *= 2;
    known_values known = found->known;
    known.group = (group_bounds){{threads, 1, 1}, threads};
    known.has_auto_size = false;
    known.width = 1;
    if (threads < general->group.limit)
        add_candidate(found, known, (time_shares){0, worthwhile_estimate});
}

void list_gpu_forms(survey *found) {
    uint32_t widest = WIDEST_GPU_ACCESS / (uint32_t)larger(found->described.narrowest_access, 1);
    known_values regrouped = apply_form(found, (gpu_form){USUAL_THREADS, 1, 1});
    time_shares shares = shares_of(found, &regrouped);
    offer_smaller_teams(found);
    if (shares.starting + shares.running < worthwhile_estimate)
        offer(found, regrouped);
    offer_form(found, 0, 1, 1);
    offer_form(found, USUAL_THREADS, widest > 2 ? 4 : 2, 1);
    if (widest > 4)
        offer_form(found, USUAL_THREADS, widest > 8 ? 16 : 8, 1);
    if (found->range[1] > 1) {
        offer_form(found, USUAL_THREADS, 1, 4);
        offer_form(found, USUAL_THREADS / 2, 4, 2);
    }
    offer_form(found, USUAL_THREADS, widest > 2 ? 2 : 4, 1);
    offer_other_registers(found);
    offer(found, regrouped);
    offer_form(found, USUAL_THREADS / 2, 1, 1);
}

void list_gpu_forms_of_width(survey *found, uint32_t width) {
    offer_form(found, MIN_THREADS, width, 1);
    if (found->range[1] > 1)
        offer_form(found, MIN_THREADS, width, 2);
}
