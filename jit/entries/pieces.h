/* The rules by which a kernel's pieces are shared among threads. The runtime follows them, and so
 * does the generated code of an exported kernel. */
#ifndef RJ_JIT_ENTRIES_PIECES_H
#define RJ_JIT_ENTRIES_PIECES_H

#include "jit/entries/call.h"
#include "shape/schedule/schedule.h"

enum {
    /* With fewer, the units do not come out even, and threads share their chunks instead. */
    RJ_UNITS_PER_THREAD = 8,
    /* What a flexible kernel's call asks for. */
    RJ_PIECES_PER_THREAD = 2,
    /* With room to align it. */
    RJ_SCRATCH_FOR_ANY_SHAPE = RJ_MAX_SCRATCH_BYTES + RJ_STATE_ALIGNMENT - 1
};

/* Those of an exact kernel, with no entries. */
rj_pieces rj_pieces_of(const rj_schedule *schedule);

/* A selection keeps the keys of short slices on its stack. */
static inline bool rj_wants_workspace(const rj_pieces *pieces) {
    return pieces->workspace_size > RJ_STACK_KEY_BYTES;
}

/* For a state of each chunk, with room to align them. */
static inline size_t rj_scratch_for_states(const rj_pieces *pieces) {
    return (size_t)(pieces->units * pieces->chunks * pieces->state_size) + RJ_STATE_ALIGNMENT - 1;
}

/* What an exact kernel needs on any number of threads. */
static inline size_t rj_scratch_for(const rj_pieces *pieces, int64_t max_threads) {
    if (rj_wants_workspace(pieces))
        return RJ_SCRATCH_FOR_ANY_SHAPE;
    return max_threads > 1 && pieces->chunks > 1 ? rj_scratch_for_states(pieces) : 0;
}

#endif
