/* From a quantile and the count of a slice's elements to the ranks that it lies between. */
#ifndef RJ_JIT_SELECT_RANKS_H
#define RJ_JIT_SELECT_RANKS_H

#include "jit/select/emitter.h"

/* `upper` is `lower`, or the next rank. Constants give constants. */
typedef struct {
    ir_value lower;
    ir_value upper;
    ir_value weight; /* an f64: the share of the way from one to the other, from 0 to 1 */
} rj_ranks;

/* An i64. */
ir_value rj_quantile_count(const rj_select_emitter *e);

/* For the quantile at an index in the request's list. `present` is an i64, or has a count in each
 * lane. A count of 0 gives ranks of 0. */
rj_ranks rj_ranks_of(const rj_select_emitter *e, ir_value quantile, ir_value present);

#endif
