// Describes the bugs that the `check` device has found.
//
// A program may never look at its queue's error, so a report also goes to the standard error, and
// turns an exit status of zero into one.
#include "runtime/base/lifecycle.h"
#include "runtime/devices/check/queues.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAX_WAITS_SHOWN = 4, NULL_PAGE_BYTES = 1 << 16 };

static buffer begin(const actor *by) {
    buffer text = {0};
    buffer_printf(&text, "%s ", by->name);
    return text;
}

static void print(buffer *text) {
    fprintf(stderr, "ferry: check: %s\n", buffer_text(text));
    buffer_free(text);
}

// The report's first line becomes the queue's error.
static void end_command(actor *by, const buffer *text) {
    const char *all = buffer_text(text);
    by->status = fail(FERRY_ERROR_FAULT, "%.*s", (int)strcspn(all, "\n"), all);
}

static void finish(actor *by, buffer *text) {
    lifecycle_fail_at_exit();
    if (checker.halts)
        end_command(by, text);
    print(text);
}

// Tells quickly whether the actor has just met this finding. `other` identifies a second access.
static bool is_repeated(actor *by, finding_kind kind, const site *where, uint64_t other) {
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    uint64_t key = (((uintptr_t)where + kind) * odd + other) * odd,
             *slot = &by->reported[key / (UINT64_MAX / REMEMBERED + 1)];
    bool is_known = *slot == key;
    *slot = key;
    return is_known;
}

static finding_side side_at(const char *command, const site *where) {
    return (finding_side){command, where ? where->place : NULL, where ? where->functions : NULL};
}

// If the checker halts, only the first of a launch's runners to find something reports it.
static bool is_wanted(actor *by, finding_kind kind, const site *where, finding_side other) {
    return !*by->has_ended && findings_admit(&(finding){kind, {side_at(by->name, where), other}}) &&
           !(checker.halts && atomic_exchange(by->has_ended, true));
}

static bool is_wanted_alone(const memory_access *own, finding_kind kind) {
    return !is_repeated(own->by, kind, own->where, 0) &&
           is_wanted(own->by, kind, own->where, (finding_side){0});
}

static void add_ids(buffer *text, const uint64_t ids[3], unsigned dimensions) {
    for (unsigned d = 0; d < dimensions; d++)
        buffer_printf(text, "%s%" PRIu64, d ? ", " : dimensions > 1 ? "(" : "", ids[d]);
    buffer_printf(text, "%s", dimensions > 1 ? ")" : "");
}

// Starts a line such as "work-item 261 (local id 5 in group 1)".
static void add_item(buffer *text, const runner *self, uint32_t item_id) {
    const command *work = self->fibers.work;
    const launch_header *header = &work->args.header;
    uint64_t index = item_id & ((1U << self->index_bits) - 1),
             number = (uint64_t)item_id >> self->index_bits;
    uint64_t local[3], group[3], global[3];
    unsigned dimensions = 1;
    for (unsigned d = 0; d < 3; d++) {
        local[d] = index % work->kernel.group_size[d];
        index /= work->kernel.group_size[d];
        group[d] = number % header->groups[d];
        number /= header->groups[d];
        global[d] = group[d] * work->kernel.group_size[d] + local[d];
        dimensions = header->size[d] > 1 ? d + 1 : dimensions;
    }
    const image_traits *traits = &work->kernel.module->traits;
    buffer_printf(text, "\n  work-item ");
    add_ids(text, global, dimensions);
    if (traits->is_openmp && traits->mode == MODE_SINGLE_THREAD) {
        buffer_printf(text, " (team %" PRIu64 ")", global[0]);
        return;
    }
    buffer_printf(text, traits->is_openmp ? " (thread " : " (local id ");
    add_ids(text, local, dimensions);
    buffer_printf(text, traits->is_openmp ? " of team " : " in group ");
    add_ids(text, group, dimensions);
    buffer_printf(text, ")");
}

// SYCL's headers call each kernel, through frames that tell its author nothing.
static size_t own_frames_length(const char *place) {
    static const char separator[] = ", called from ";
    size_t length = strlen(place);
    for (const char *frame = place, *end; frame; frame = end ? end + strlen(separator) : NULL) {
        end = strstr(frame, separator);
        const char *header = strstr(frame, "/include/sycl/");
        if (!header || (end && header > end))
            length = end ? (size_t)(end - place) : strlen(place);
    }
    return length;
}

static void add_place(buffer *text, const site *where) {
    const char *place = where && where->place ? where->place : "an unknown line";
    buffer_printf(text, " at %.*s", (int)own_frames_length(place), place);
}

static void add_action(buffer *text, const site *where) {
    buffer_printf(text, where->access & ACCESS_WRITES ? " writes" : " reads");
    if (where->access & ACCESS_ATOMIC)
        buffer_printf(text, where->access & ACCESS_GROUP_SCOPE ? " atomically within its work-group"
                                                               : " atomically");
    add_place(text, where);
}

static void add_own_access(buffer *text, const memory_access *own) {
    add_item(text, runner_of(own->item), id_of(own->item));
    add_action(text, own->where);
}

static void add_region(buffer *text, const region *object) {
    static const char *const kinds[] = {
        [REGION_ALLOCATION] = "allocation", [REGION_FREED] = "freed allocation",
        [REGION_VARIABLE] = "variable",     [REGION_LOCAL] = "local variable",
        [REGION_CONSTANT] = "constant",     [REGION_STACK] = "stack",
    };
    if (object->kind == REGION_LOCAL && !object->name)
        buffer_printf(text, "the launch's local memory");
    else if (object->name && *object->name)
        buffer_printf(text, "the %s '%s'", kinds[object->kind], object->name);
    else
        buffer_printf(text, "%s %s", object->kind == REGION_ALLOCATION ? "an" : "a",
                      kinds[object->kind]);
    buffer_printf(text, " of %zu bytes", object->bytes);
}

static const char *verb(const site *where) {
    return where->access & ACCESS_WRITES ? "writes" : "reads";
}

static finding_kind kind_of_invalid(const memory_access *own) {
    const region *nearest = own->object;
    if (nearest && nearest->kind == REGION_FREED)
        return FINDING_USE_AFTER_FREE;
    return nearest && (own->offset > nearest->bytes || own->bytes > nearest->bytes - own->offset)
               ? FINDING_OUT_OF_BOUNDS
               : FINDING_INVALID_POINTER;
}

void report_invalid_access(const memory_access *own, const uint8_t *address) {
    static const char *const mistakes[] = {[FINDING_OUT_OF_BOUNDS] = "out of bounds",
                                           [FINDING_USE_AFTER_FREE] = "after free",
                                           [FINDING_INVALID_POINTER] = "a constant"};
    finding_kind kind = kind_of_invalid(own);
    if (!is_wanted_alone(own, kind))
        return;
    buffer text = begin(own->by);
    const char *advice = "";
    if (own->object) {
        buffer_printf(&text, "%s %s: %zu bytes at offset %" PRId64 " of ", verb(own->where),
                      mistakes[kind], own->bytes, (int64_t)own->offset);
        add_region(&text, own->object);
    } else if ((uintptr_t)address < NULL_PAGE_BYTES) {
        buffer_printf(&text, "%s through a null pointer", verb(own->where));
    } else {
        buffer_printf(&text, "%s %p, which is not in the device's memory", verb(own->where),
                      (const void *)address);
        advice = "\n  It is a host pointer that was never mapped or copied, or far out of bounds.";
    }
    add_own_access(&text, own);
    buffer_printf(&text, "%s", advice);
    finish(own->by, &text);
}

void report_misaligned(const memory_access *own) {
    if (!is_wanted_alone(own, FINDING_MISALIGNED))
        return;
    buffer text = begin(own->by);
    buffer_printf(&text, "%s at a misaligned address: offset %zu of ", verb(own->where),
                  own->offset);
    add_region(&text, own->object);
    add_own_access(&text, own);
    buffer_printf(&text,
                  "\n  Its type needs a multiple of %d bytes, and a GPU faults without that.",
                  (own->where->access >> ACCESS_ALIGNMENT_SHIFT) + 1);
    finish(own->by, &text);
}

void report_overrun(const memory_access *own, size_t size) {
    if (!is_wanted_alone(own, FINDING_OUT_OF_BOUNDS))
        return;
    buffer text = begin(own->by);
    buffer_printf(&text,
                  "%s out of bounds: %zu bytes at offset %" PRId64
                  " of a private or constant object of %zu bytes",
                  verb(own->where), own->bytes, (int64_t)own->offset, size);
    add_own_access(&text, own);
    finish(own->by, &text);
}

void report_race(const memory_access *own, size_t offset, access_stamp other) {
    const runner *self = runner_of(own->item);
    const site *theirs = &self->launch->image->sites[site_of(other)];
    if (is_repeated(own->by, FINDING_RACE, own->where, site_of(other)) ||
        !is_wanted(own->by, FINDING_RACE, own->where, side_at(own->by->name, theirs)))
        return;
    buffer text = begin(own->by);
    buffer_printf(&text, "has a data race at offset %zu of ", offset);
    add_region(&text, own->object);
    add_item(&text, self, other.item_id);
    add_action(&text, theirs);
    add_own_access(&text, own);
    buffer_printf(&text,
                  own->where->access & theirs->access & ACCESS_ATOMIC
                      ? "\n  They are in different work-groups, so both need the device's scope."
                      : "\n  No barrier, and no release and acquire, lies between the two.");
    finish(own->by, &text);
}

// A copy or a fill has no site.
static void add_command(buffer *text, const char *name, const site *where, bool writes) {
    buffer_printf(text, "\n  %s", name);
    if (where)
        add_action(text, where);
    else
        buffer_printf(text, writes ? " writes" : " reads");
}

void report_queue_race(const memory_access *own, size_t offset, access_stamp other, bool wrote) {
    command_origin origin;
    if (is_repeated(own->by, FINDING_QUEUE_RACE, own->where,
                    (uint64_t)other.serial << SITE_BITS | site_of(other)) ||
        !queues_find_unordered(own->by, other.serial, &origin))
        return;
    const site *theirs = origin.image ? &origin.image->sites[site_of(other)] : NULL;
    if (!is_wanted(own->by, FINDING_QUEUE_RACE, own->where, side_at(origin.name, theirs)))
        return;
    buffer text = begin(own->by);
    buffer_printf(&text, "races with another command at offset %zu of ", offset);
    add_region(&text, own->object);
    add_command(&text, origin.name, theirs, wrote);
    add_command(&text, own->by->name, own->item ? own->where : NULL,
                own->where->access & ACCESS_WRITES);
    buffer_printf(&text, "\n  No event, and no wait of the host, lies between the two.");
    finish(own->by, &text);
}

// Returns whether a pending copy of the work-item's group covers the start of the access.
static bool is_being_copied(const memory_access *own) {
    uintptr_t address = (uintptr_t)own->object->start + own->offset;
    for (uint32_t member = 0; member < own->item->scheduler->group_items; member++) {
        const copy_queue *queue = &resident_of(own->item)->items[member].pending;
        for (size_t i = queue->first; i < queue->end; i++)
            if (address - (uintptr_t)queue->copies[i].to < queue->copies[i].bytes)
                return true;
    }
    return false;
}

void report_unwritten(const memory_access *own) {
    if (!is_wanted_alone(own, FINDING_UNWRITTEN))
        return;
    bool is_local = own->object->kind == REGION_LOCAL;
    buffer text = begin(own->by);
    buffer_printf(&text, "reads %s memory that nothing wrote, at offset %zu of ",
                  is_local ? "local" : "global", own->offset);
    add_region(&text, own->object);
    add_item(&text, runner_of(own->item), id_of(own->item));
    buffer_printf(&text, " reads");
    add_place(&text, own->where);
    buffer_printf(
        &text,
        is_local && is_being_copied(own)
            ? "\n  An asynchronous copy to it has started. Wait for that, and then for a barrier."
        : is_local ? "\n  Write it first, and put a barrier between the write and the read."
                   : "\n  No kernel, copy or fill has given it a value.");
    finish(own->by, &text);
}

void report_misuse(const fiber *item, const site *where, const char *deed) {
    memory_access own = {&runner_of(item)->acting, item, .where = where};
    if (!is_wanted_alone(&own, FINDING_MISUSE))
        return;
    buffer text = begin(own.by);
    buffer_printf(&text, "%s", deed);
    add_item(&text, runner_of(item), id_of(item));
    add_place(&text, where);
    finish(own.by, &text);
}

static void add_state(buffer *text, const fiber *member) {
    add_item(text, runner_of(member), id_of(member));
    if (member->state == FIBER_FINISHED) {
        buffer_printf(text, " has finished");
        return;
    }
    buffer_printf(text, member->state == FIBER_WAITING ? " waits" : " spins");
    add_place(text, member->item.where);
}

// If several work-items wait, one that waits for a finished member is the cause, and is reported.
void report_divergent_collective(runner *self, const fiber_group *group) {
    const fiber *waiting = NULL, *absent = NULL;
    for (uint32_t i = 0; i < self->fibers.group_items; i++) {
        const fiber *member = &group->fibers[i];
        if (member->state == FIBER_WAITING && (!absent || absent->state != FIBER_FINISHED)) {
            const fiber *other = collective_missing(member);
            if (!absent || (other && other->state == FIBER_FINISHED)) {
                waiting = member;
                absent = other;
            }
        }
    }
    const site *elsewhere = absent && absent->state == FIBER_WAITING ? absent->item.where : NULL;
    actor *by = &self->acting;
    if (!waiting || is_repeated(by, FINDING_BARRIER, waiting->item.where, (uintptr_t)elsewhere) ||
        !is_wanted(by, FINDING_BARRIER, waiting->item.where, side_at(NULL, elsewhere)))
        return;
    buffer text = begin(by);
    buffer_printf(&text, "has a %s that only some members reach",
                  waiting->item.reason <= YIELD_SYNC ? "barrier" : "group operation");
    add_state(&text, waiting);
    if (absent)
        add_state(&text, absent);
    if (elsewhere == waiting->item.where)
        buffer_printf(&text, "\n  They pass it different groups.");
    finish(by, &text);
}

// Lists one work-item for each site at which any is waiting.
static void add_waits(buffer *text, const fiber_scheduler *fibers) {
    const site *shown[MAX_WAITS_SHOWN];
    size_t count = 0;
    for (const fiber_group *group = fibers->groups; group; group = group->next) {
        for (uint32_t i = 0; i < fibers->group_items && count < MAX_WAITS_SHOWN; i++) {
            const fiber *member = &group->fibers[i];
            bool is_new = member->state != FIBER_FINISHED && member->state != FIBER_NEW;
            for (size_t j = 0; j < count; j++)
                is_new &= shown[j] != member->item.where;
            if (is_new) {
                shown[count++] = member->item.where;
                add_state(text, member);
            }
        }
    }
}

// Only one runner of the launch reports it.
ferry_status report_deadlock(runner *self) {
    const checked_launch *launch = self->launch;
    actor *by = &self->acting;
    if (atomic_exchange(by->has_ended, true))
        return FERRY_OK;
    buffer text = begin(by);
    buffer_printf(&text,
                  "is in a deadlock: its work-items wait, and none can change what they wait for");
    add_waits(&text, &self->fibers);
    if (launch->claimed < launch->group_count)
        buffer_printf(
            &text, "\n  %" PRIu64 " more groups cannot start until some of these %" PRIu64 " end.",
            launch->group_count - launch->claimed, launch->running);
    end_command(by, &text);
    if (findings_admit(&(finding){FINDING_DEADLOCK, {side_at(by->name, NULL)}}))
        finish(by, &text);
    buffer_free(&text);
    return by->status;
}

void report_long_wait(const runner *self, double seconds) {
    buffer text = begin(&self->acting);
    buffer_printf(&text, "may be in a deadlock: it has changed no memory for %.0f seconds",
                  seconds);
    add_waits(&text, &self->fibers);
    print(&text);
}

void report_running_item(const runner *self) {
    buffer text = {0};
    add_item(&text, self, id_of(self->fibers.current));
    set_error("%s%s was running", last_error(), buffer_text(&text));
    buffer_free(&text);
}
