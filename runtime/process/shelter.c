/* Runs work in the default floating-point environment, and on a spare stack if it needs one. */
#include "runtime/process/shelter.h"

#include <fenv.h>

/* The most that a compile takes, as tests/jit/test_limits.c checks. */
enum { COMPILE_STACK = 512 << 10 };

rj_status rj_shelter(rj_errand errand, void *argument) {
    /* The whole environment, because printf and strtod take their rounding from the x87 unit. */
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    const rj_status status =
        rj_stack_left(0) >= COMPILE_STACK ? errand(argument) : rj_on_spare_stack(errand, argument);
    fesetenv(&callers);
    return status;
}
