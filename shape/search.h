#ifndef RJ_SHAPE_SEARCH_H
#define RJ_SHAPE_SEARCH_H

#include "shape/nest.h"

/* A strip's states take at most this, and a kernel's stack holds no more than three such. */
enum { RJ_STRIP_BYTES = 16 << 10 };

/* Gives the nest, which has its method and effort, the tile that costs least, and its cycles. */
void rj_search_tile(const rj_plan *plan, const rj_tuning *tuning, rj_nest *nest);

#endif
