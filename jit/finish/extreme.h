/* The formula of min, max and abs_max. */
#ifndef RJ_JIT_FINISH_EXTREME_H
#define RJ_JIT_FINISH_EXTREME_H

#include "jit/finish/finisher.h"

rj_result rj_finish_extreme(const rj_finisher *f);

#endif
