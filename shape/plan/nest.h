/* Turns a request's axes into loops, and brings the loops into one canonical form: each runs
 * forwards through memory, they are sorted by stride, and two that line up become one.
 *
 * Take a sum over axes 1 and 2 of shape (2, 3, 4) with strides (12, -4, 1). A loop is written as
 * extent:in:out, and the innermost comes first.
 *
 *     from the axes   4:1:0  3:-4:0  2:12:1
 *     flipped         4:1:0  3:4:0   2:12:1   the input starts at -8, where that loop used to end
 *     sorted          4:1:0  3:4:0   2:12:1   by `in`; a transposed view would be reordered here
 *     merged          12:1:0         2:12:1   4 steps of 1 end where a step of 4 lands
 *
 * Those are the loops of a row sum of a dense (2, 12) array. The last two do not merge: 12 steps of
 * 1 do end at 12, but in the output they stay at 0, and the outer loop moves on by 1.
 *
 * A mask or weights go along: they flip with the data, and two loops merge only if they line up in
 * every operand. So does the result of a normalisation. */
#ifndef RJ_SHAPE_PLAN_NEST_H
#define RJ_SHAPE_PLAN_NEST_H

#include "shape/infer/request.h"
#include "shape/plan/plan.h"

/* For one axis of a flexible request: the unknowns in its rj_axis, and in its strides. */
typedef struct {
    rj_unknowns kept;
    rj_unknowns repeats;
    rj_unknowns in;
    rj_unknowns out;
    rj_unknowns result;
    rj_unknowns sides[RJ_SIDE_END];
} rj_axis_unknowns;

/* Fills in a plan from a request in which only a side's extents may be RJ_UNKNOWN. `out_strides`
 * may be NULL or unset. `index_strides` is NULL for indices in C order. `unknowns` is NULL for an
 * exact plan; a flexible one comes zeroed, and must have room for its loops. */
void rj_make_nest(const rj_request *request, const rj_list *out_strides,
                  const int64_t *index_strides, const rj_axis_unknowns *unknowns, rj_plan *plan);

#endif
