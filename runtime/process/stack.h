/* Lends a larger stack to work that the calling thread's own may not hold. */
#ifndef RJ_RUNTIME_PROCESS_STACK_H
#define RJ_RUNTIME_PROCESS_STACK_H

#include "redjit.h"

/* Work to be called on another stack, or in another floating-point mode. */
typedef rj_status (*rj_errand)(void *argument);

/* The bytes that are left of this thread's stack. It gives `if_unknown` where the system cannot
 * tell, as on a coroutine's stack. A thread's first call allocates briefly. */
size_t rj_stack_left(size_t if_unknown);

/* Runs the errand on a new stack of 1 MiB, and returns its status. The thread stays the same, and
 * so do its locks, its OpenMP workers and its last error. Fails if the stack cannot be mapped. */
rj_status rj_on_spare_stack(rj_errand errand, void *argument);

#endif
