// Serves cuRAND's host API on the host, with the generators that kernels have. As in cuRAND's
// orders, a fixed number of subsequences take turns.
#include "runtime/api/cuda/library_elements.h"
#include "runtime/api/cuda/library_host.h"

#include <cuda/detail/libraries/generators.h>
#include <stdlib.h>

typedef union any_state {
    curandStateXORWOW xorwow;
    curandStatePhilox4_32_10 philox;
    curandStateMRG32k3a mrg;
} any_state;

typedef struct algorithm {
    uint32_t lanes, legacy_lanes;
    uint32_t turn; // a lane gives so many values in its turn, but at least a pair of normal ones
    void (*seed)(any_state *state, uint64_t seed);
    void (*skip)(any_state *state, uint64_t count, bool of_subsequences);
    double (*draw)(any_state *state, word type); // bits, or a uniform real
} algorithm;

#define ALGORITHM(name, ...)                                                          \
    static void seed_##name(any_state *state, uint64_t seed) {                        \
        ferry_##name##_seed_(&state->name, seed);                                     \
    }                                                                                 \
    static void skip_##name(any_state *state, uint64_t count, bool of_subsequences) { \
        ferry_##name##_skip_(&state->name, count, of_subsequences);                   \
    }                                                                                 \
    static double draw_##name(any_state *state, word type) {                          \
        return type == CUDA_R_32I   ? ferry_##name##_bits_(&state->name)              \
               : type == CUDA_R_32F ? (double)ferry_##name##_float_(&state->name)     \
                                    : ferry_##name##_double_(&state->name);           \
    }                                                                                 \
    static const algorithm name##_algorithm = {__VA_ARGS__, seed_##name, skip_##name, draw_##name};
ALGORITHM(xorwow, 4096, 4096, 1)
ALGORITHM(philox, 65536, 65536, 4)
ALGORITHM(mrg, 81920, 4096, 1)

// It lasts until the generator gets another seed, offset or order. Only jobs advance it.
typedef struct sequence {
    shared_state base;
    const algorithm *kind;
    uint32_t count;
    uint32_t lane, taken; // whose turn it is, and how much of that is over
    any_state lanes[];
} sequence;

static const algorithm *algorithm_of(const library_object *generator) {
    switch (generator->values[SLOT_ALGORITHM]) {
    case CURAND_RNG_PSEUDO_DEFAULT:
    case CURAND_RNG_PSEUDO_XORWOW:
        return &xorwow_algorithm;
    case CURAND_RNG_PSEUDO_PHILOX4_32_10:
        return &philox_algorithm;
    case CURAND_RNG_PSEUDO_MRG32K3A:
        return &mrg_algorithm;
    default:
        return NULL;
    }
}

outcome host_generator(library_call *call) {
    call->self->values[SLOT_ORDER] = CURAND_ORDERING_PSEUDO_DEFAULT;
    return algorithm_of(call->self) ? DONE
                                    : fail(UNSUPPORTED, "%s has only XORWOW, Philox and MRG32k3a",
                                           call->owner->device->id);
}

outcome host_blocking_generator(library_call *call) {
    call->self->is_blocking = true;
    return host_generator(call);
}

// Setting the seed or the order that the generator has changes nothing.
outcome host_restart(library_call *call) {
    unsigned slot = call->called->parameters[1].slot;
    if (slot == SLOT_OFFSET + 1)
        call->self->values[SLOT_TAKEN] = 0;
    else if (slot && call->self->values[slot - 1] == call->words[1])
        return DONE;
    state_release(call->self->state);
    call->self->state = NULL;
    return DONE;
}

// The dynamic order leaves the sequence open, so the default one will do.
outcome host_order(library_call *call) {
    const word order = call->words[1];
    if (order == CURAND_ORDERING_PSEUDO_SEEDED && algorithm_of(call->self) == &xorwow_algorithm)
        return host_lacking(call);
    if (order == CURAND_ORDERING_PSEUDO_SEEDED || order < CURAND_ORDERING_PSEUDO_BEST ||
        order > CURAND_ORDERING_PSEUDO_DYNAMIC)
        return fail(BAD_VALUE, "the generator has no order %d", (int)order);
    return host_restart(call);
}

static void free_sequence(shared_state *base) {
    free(base);
}

// The lanes before the current one have had their turn in this round.
static void seed_lanes(sequence *own, uint64_t seed, uint64_t rounds) {
    const algorithm *kind = own->kind;
    any_state next;
    kind->seed(&next, seed);
    kind->skip(&next, rounds * kind->turn, false);
    for (uint32_t lane = 0; lane < own->count; lane++) {
        own->lanes[lane] = next;
        for (uint32_t i = 0; lane < own->lane && i < kind->turn; i++)
            kind->draw(&own->lanes[lane], CUDA_R_32I);
        kind->skip(&next, 1, true);
    }
}

static outcome start_sequence(library_object *generator) {
    const algorithm *kind = algorithm_of(generator);
    word *values = generator->values;
    const uint32_t count =
        values[SLOT_ORDER] == CURAND_ORDERING_PSEUDO_LEGACY ? kind->legacy_lanes : kind->lanes;
    const uint64_t turns = (uint64_t)values[SLOT_OFFSET] / kind->turn;
    sequence *made = malloc(sizeof *made + count * sizeof(any_state));
    if (!made)
        return fail(NO_MEMORY, "the host is out of memory");
    if (values[SLOT_OFFSET])
        values[SLOT_TAKEN] = (word)((uint64_t)values[SLOT_OFFSET] % kind->turn);
    *made = (sequence){
        {1, free_sequence}, kind, count, (uint32_t)(turns % count), (uint32_t)values[SLOT_TAKEN]};
    seed_lanes(made, (uint64_t)values[SLOT_SEED], turns / count);
    generator->state = &made->base;
    return DONE;
}

static uint32_t turn_length(const algorithm *kind, const library_call *call) {
    return kind->turn == 1 && call->called->parameters[1].type >= DRAWS_NORMAL ? 2 : kind->turn;
}

static void make_normal(double pair[2], word type) {
    if (type == CUDA_R_64F) {
        double2 made = ferry_normal_doubles_(pair[0], pair[1]);
        pair[0] = made.x, pair[1] = made.y;
    } else {
        float2 made = ferry_normal_floats_((float)pair[0], (float)pair[1]);
        pair[0] = (double)made.x, pair[1] = (double)made.y;
    }
}

static void draw_turn(const host_job *job, any_state *state, word type, double *values) {
    const algorithm *kind = ((sequence *)job->state)->kind;
    const uint32_t length = turn_length(kind, &job->call);
    const unsigned distribution = job->call.called->parameters[1].type;
    for (uint32_t i = 0; i < length; i++)
        values[i] = kind->draw(state, type);
    for (uint32_t i = 0; distribution >= DRAWS_NORMAL && i < length; i++) {
        if (i % 2 == 0)
            make_normal(&values[i], type);
        values[i] = job->call.reals[0] + job->call.reals[1] * values[i];
        values[i] = distribution == DRAWS_LOG_NORMAL ? exp(values[i]) : values[i];
    }
}

// A lane advances only when its turn is over. Until then each call draws the turn again.
static outcome run_draws(host_job *job) {
    const library_call *call = &job->call;
    const parameter *output = &call->called->parameters[1];
    const word type = output->type == DRAWS_BITS       ? CUDA_R_32I
                      : output->bytes == sizeof(float) ? CUDA_R_32F
                                                       : CUDA_R_64F;
    sequence *own = (sequence *)job->state;
    const uint32_t length = turn_length(own->kind, call);
    for (word done = 0; done < call->words[2];) {
        any_state state = own->lanes[own->lane];
        double values[4] = {0};
        draw_turn(job, &state, type, values);
        while (own->taken < length && done < call->words[2])
            store_element(type, pointer_at(call, 1), done++, values[own->taken++]);
        if (own->taken < length)
            break;
        own->lanes[own->lane] = state;
        own->lane = own->lane + 1 < own->count ? own->lane + 1 : 0;
        own->taken = 0;
    }
    return DONE;
}

// As in cuRAND, the offset at which another seed starts grows by one for each turn, whatever that
// has drawn.
outcome host_draws(library_call *call) {
    const uint32_t length = turn_length(algorithm_of(call->self), call);
    if (length == 2 && call->words[2] % 2)
        return fail(BAD_SIZE, "normal values come in pairs");
    if (!call->self->state)
        LIBRARY_TRY(start_sequence(call->self));
    word *values = call->self->values;
    const uint64_t end = (uint64_t)values[SLOT_TAKEN] + (uint64_t)call->words[2];
    values[SLOT_OFFSET] = (word)((uint64_t)values[SLOT_OFFSET] + end / length);
    values[SLOT_TAKEN] = (word)(end % length);
    host_job job = {.run = run_draws, .state = call->self->state};
    return host_submit_job(call, &job, sizeof job);
}
