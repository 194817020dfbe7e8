/* Short slices whose outputs lie in another order than their inputs. A strip that follows the input
 * stores each output to a cache line of its own. So the loop along which outputs are neighbours,
 * the store loop, gets lanes too. Strips are short, and units go along the store loop first, so
 * that they fill each line while it is still in the cache. */
#ifndef RJ_SCHEDULE_REDUCE_TRANSPOSE_H
#define RJ_SCHEDULE_REDUCE_TRANSPOSE_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* The outputs of such a strip, at most. Their lines take half of L1. */
enum { RJ_TRANSPOSED_OUTPUTS = 256 };

/* Comes before the panel. */
void rj_choose_store_loop(rj_reduce_schedule *s);

/* Whether the store loop lies outside the strip's. */
static inline bool rj_transposes(const rj_reduce_schedule *s) {
    return s->store_loop != RJ_NO_LOOP && s->store_loop > s->strip_loop;
}

#endif
