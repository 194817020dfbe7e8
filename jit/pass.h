#ifndef RJ_JIT_PASS_H
#define RJ_JIT_PASS_H

#include "jit/site.h"

/* Reads a block once, into the accumulators of `tallies`, and folds them into `totals`. `aims` is
 * NULL if they take none. */
void rj_emit_pass(const rj_site *site, const rj_place *place, rj_tally_set tallies,
                  const rj_cells *aims, rj_cells *totals);

/* One vector of `lanes`, from the tile at `input`. */
ir_value rj_load_lanes(const rj_site *site, const rj_lanes *lanes, rj_spread spread, int vector,
                       ir_value input);

/* Whether `fields`, whose lanes all belong to one output, settle its result. */
ir_value rj_is_settled(const rj_site *site, rj_tally tally, rj_fields fields);

#endif
