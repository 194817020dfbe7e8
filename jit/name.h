#ifndef RJ_JIT_NAME_H
#define RJ_JIT_NAME_H

#include "jit/jit.h"
#include "shape/schedule/schedule.h"

/* A C identifier that explains a profile, such as rj_var_mean_f32_short_row_<hash>. */
void rj_name_kernel(const rj_schedule *schedule, const rj_target *target, char name[RJ_NAME_SIZE]);

#endif
