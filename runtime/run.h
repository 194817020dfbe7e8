/* The checks that every way to run a kernel makes of its caller's arguments. */
#ifndef RJ_RUNTIME_RUN_H
#define RJ_RUNTIME_RUN_H

#include "redjit.h"
#include "shape/plan/call.h"

/* For a call of this size, which decides whether a pointer may be NULL. */
rj_status rj_check_operands(const rj_recipe *recipe, rj_call_size size, const void *const *inputs,
                            size_t input_count, void *const *outputs, size_t output_count);

/* Of options of today's size. */
rj_status rj_check_threads(const rj_run_options *options);

extern const rj_run_options rj_default_run_options;

#endif
