/* A kernel's name, as dumps and profiles show it. */
#ifndef RJ_JIT_NAME_H
#define RJ_JIT_NAME_H

#include "shape/schedule/form.h"
#include "shape/target/target.h"

enum { RJ_NAME_SIZE = 96 };

/* A C identifier that explains a profile, such as rj_var_mean_f32_short_row_<hash>. */
void rj_name_kernel(const rj_plan *plan, rj_form form, const rj_target *target,
                    char name[RJ_NAME_SIZE]);

#endif
