/* Cuts a slice into blocks, for a given tile. */
#ifndef RJ_SHAPE_BLOCKS_H
#define RJ_SHAPE_BLOCKS_H

#include "shape/nest.h"

/* Sets the tile and all that follows from it, down to the blocks. */
void rj_nest_take_tile(const rj_plan *plan, const rj_tuning *tuning, const rj_tile *tile,
                       rj_nest *nest);

/* Cuts the blocks anew, to at most `max_steps` steps. */
void rj_nest_cut_blocks(const rj_plan *plan, int64_t max_steps, rj_nest *nest);

/* The first reduced loop from `from` on that takes several steps, or RJ_NO_LOOP. */
int rj_stepping_loop(const rj_plan *plan, const rj_tile *tile, int from);

/* The product of the tiles along all kept loops, or along all reduced ones. */
int64_t rj_tile_count(const rj_plan *plan, const rj_tile *tile, bool reduced);

/* The steps of the reduced loops inside the strip's. There must be a strip. */
int64_t rj_run_steps(const rj_plan *plan, const rj_nest *nest);

/* Whether a group reads short runs that lie far apart, which the next group continues. */
bool rj_walks_columns(const rj_plan *plan, const rj_nest *nest);

/* Whether one element can settle a result, and the rows are long enough to gain by stopping. */
bool rj_may_stop_early(const rj_plan *plan, const rj_method *method);

/* What the nest reads, with each repeated element counted once; and what one step reads. */
double rj_input_bytes(const rj_plan *plan);
int64_t rj_tile_bytes(const rj_plan *plan, const rj_nest *nest);

#endif
