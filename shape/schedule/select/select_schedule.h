/* How a selection runs. It turns each element into a key, an integer that orders as the element
 * does, and finds the keys at the ranks that it wants in one of two ways:
 *
 *   network   Each lane has a slice of its own, and comparisons of whole vectors sort them all at
 *             once. That suits many short slices.
 *   scan      The lanes lie along one slice. Each scan counts the keys below a narrow range, and
 *             keeps those inside it for the next. That suits all others.
 *
 * A unit is one group: a network's slices, or those that a scan loads together. */
#ifndef RJ_SHAPE_SCHEDULE_SELECT_SELECT_SCHEDULE_H
#define RJ_SHAPE_SCHEDULE_SELECT_SELECT_SCHEDULE_H

#include "shape/schedule/reduce/panel.h"

enum {
    /* The keys that a kernel keeps on its stack. Scratch lets a scan keep more. */
    RJ_STACK_KEY_BYTES = 32 << 10,
    /* A scan holds all keys of a slice up to this size. It sifts a longer one, in passes. */
    RJ_HELD_KEY_BYTES = 64 << 10,
    /* A scan pads each list of keys with so many, to take them two vectors at a time. */
    RJ_PAD_KEYS = 32,
    /* The elements of a slice that are worth a thread of their own. */
    RJ_ELEMENTS_PER_CHUNK = 1 << 16,
    RJ_MAX_TILE = 8,
    RJ_MAX_BATCH_SLICES = 16
};

typedef struct {
    bool is_network;
    int key_bits;
    int lanes;         /* of a vector of keys */
    int slices;        /* of a group */
    int kept_loop;     /* along which a group's slices lie, or RJ_NO_LOOP */
    int reduced_loop;  /* the innermost of a slice's walk, or RJ_NO_LOOP */
    int reduced_loops; /* in all */
    /* If the lanes are no neighbours in memory, so many vectors are loaded together and transposed.
     */
    int tile;
    int64_t most_count; /* of a slice */
    double element_cycles;

    /* A network. Its rows are vectors of keys. */
    bool unrolls;              /* it is straight code, and not loops over a buffer of rows */
    bool picks_from_registers; /* and so needs no buffer at all */

    /* A scan. */
    int batch_groups; /* the most that it reads together, since they share cache lines */
    int spare_slices; /* 1 if a slice's keys must outlast the search for one quantile */
    bool may_hold;
    bool may_sift;
} rj_select_schedule;

/* The scratch that one thread could use, for each element of a slice. */
static inline int64_t rj_scratch_per_element(const rj_select_schedule *s) {
    return (s->batch_groups * s->slices + s->spare_slices) * s->key_bits / 8;
}

#endif
