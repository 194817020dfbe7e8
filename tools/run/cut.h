/* Chooses the shape of the pieces in which a file is read. */
#ifndef TOOLS_RUN_CUT_H
#define TOOLS_RUN_CUT_H

#include "run/operands.h"

typedef struct {
    const view *seen;
    const request *asked;
    const operand_list *operands;
    int64_t budget; /* bytes for a piece with its operands, and as many for its results and their
                       states */
} cutter;

/* Whether the results of pieces of this shape need an accumulator. */
bool cuts_reduced_axis(const view *seen, const rj_list *step);
/* Halves `step` until it fits the budget. `file` is the file's own share of the view. */
rj_list cut_any_axes(const cutter *limits, const grid *file, rj_list step);
rj_list cut_reduced_axes(const cutter *limits, const grid *file, rj_list step);
/* Pieces of whole slices, for a normalisation or a quantile. If the budget `may_grow`, it does so
 * where a slice needs that, or the reads and writes would be short. Refuses a slice that does not
 * fit. */
bool cut_between_slices(cutter limits, const grid *file, bool may_grow, rj_list *step,
                        problem *why);

#endif
