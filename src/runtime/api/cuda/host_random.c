// Serves cuRAND's host API on the host, with the generators that kernels have. As in cuRAND's
// default order, a fixed number of subsequences take turns.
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
    uint32_t lanes, turn; // each lane gives so many values in its turn
    void (*seed)(any_state *state, uint64_t seed);
    void (*skip)(any_state *state, uint64_t count, bool of_subsequences);
    double (*draw)(any_state *state, word type); // bits, or a uniform real
} algorithm;

#define ALGORITHM(name, lanes, turn)                                                  \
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
    static const algorithm name##_algorithm = {lanes, turn, seed_##name, skip_##name, draw_##name};
ALGORITHM(xorwow, 4096, 1)
ALGORITHM(philox, 65536, 4)
ALGORITHM(mrg, 81920, 1)

// It lasts until the generator gets a new seed or offset. Only jobs advance it.
typedef struct sequence {
    shared_state base;
    const algorithm *kind;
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
    return algorithm_of(call->self) ? DONE
                                    : fail(UNSUPPORTED, "%s has only XORWOW, Philox and MRG32k3a",
                                           call->owner->device->id);
}

outcome host_blocking_generator(library_call *call) {
    call->self->is_blocking = true;
    return host_generator(call);
}

outcome host_restart(library_call *call) {
    state_release(call->self->state);
    call->self->state = NULL;
    return DONE;
}

static void free_sequence(shared_state *base) {
    free(base);
}

// The lanes before the one at the offset have had their turn in this round.
static void seed_lanes(sequence *own, uint64_t seed, uint64_t offset) {
    const algorithm *kind = own->kind;
    any_state next;
    own->taken = (uint32_t)(offset % kind->turn);
    own->lane = (uint32_t)(offset / kind->turn % kind->lanes);
    kind->seed(&next, seed);
    kind->skip(&next, offset / kind->turn / kind->lanes * kind->turn, false);
    for (uint32_t lane = 0; lane < kind->lanes; lane++) {
        own->lanes[lane] = next;
        for (uint32_t i = 0; lane <= own->lane && i < (lane < own->lane ? kind->turn : own->taken);
             i++)
            kind->draw(&own->lanes[lane], CUDA_R_32I);
        kind->skip(&next, 1, true);
    }
}

static outcome start_sequence(library_object *generator) {
    const algorithm *kind = algorithm_of(generator);
    sequence *made = malloc(sizeof *made + kind->lanes * sizeof(any_state));
    if (!made)
        return fail(NO_MEMORY, "the host is out of memory");
    *made = (sequence){{1, free_sequence}, kind, 0, 0};
    seed_lanes(made, (uint64_t)generator->values[SLOT_SEED],
               (uint64_t)generator->values[SLOT_OFFSET]);
    generator->state = &made->base;
    return DONE;
}

static void end_values(sequence *own, uint32_t count) {
    if ((own->taken += count) < own->kind->turn)
        return;
    own->taken = 0;
    own->lane = own->lane + 1 < own->kind->lanes ? own->lane + 1 : 0;
}

static double2 normal_pair(sequence *own, word type) {
    any_state *state = &own->lanes[own->lane];
    double length = own->kind->draw(state, type), turn = own->kind->draw(state, type);
    end_values(own, 2);
    if (type == CUDA_R_64F)
        return ferry_normal_doubles_(length, turn);
    float2 pair = ferry_normal_floats_((float)length, (float)turn);
    return make_double2((double)pair.x, (double)pair.y);
}

static outcome run_draws(host_job *job) {
    const library_call *call = &job->call;
    const parameter *output = &call->called->parameters[1];
    const word type = output->type == DRAWS_BITS       ? CUDA_R_32I
                      : output->bytes == sizeof(float) ? CUDA_R_32F
                                                       : CUDA_R_64F;
    sequence *own = (sequence *)job->state;
    double2 pair = {0, 0};
    for (word i = 0; i < call->words[2]; i++) {
        double value;
        if (output->type < DRAWS_NORMAL) {
            value = own->kind->draw(&own->lanes[own->lane], type);
            end_values(own, 1);
        } else {
            pair = i % 2 ? pair : normal_pair(own, type);
            value = call->reals[0] + call->reals[1] * (i % 2 ? pair.y : pair.x);
        }
        store_element(type, pointer_at(call, 1), i,
                      output->type == DRAWS_LOG_NORMAL ? exp(value) : value);
    }
    return DONE;
}

outcome host_draws(library_call *call) {
    if (call->called->parameters[1].type >= DRAWS_NORMAL && call->words[2] % 2)
        return fail(BAD_SIZE, "normal values come in pairs");
    if (!call->self->state)
        LIBRARY_TRY(start_sequence(call->self));
    // A new seed leaves the place in the sequence as it is.
    call->self->values[SLOT_OFFSET] += call->words[2];
    host_job job = {.run = run_draws, .state = call->self->state};
    return host_submit_job(call, &job, sizeof job);
}
