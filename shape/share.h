/* Cuts a nest into the strips and chunks that threads share. */
#ifndef RJ_SHAPE_SHARE_H
#define RJ_SHAPE_SHARE_H

#include "shape/nest.h"

/* Takes a nest with its tile and cycles. It may shorten the blocks. */
void rj_nest_share(const rj_plan *plan, rj_nest *nest);

#endif
