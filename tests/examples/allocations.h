#ifndef EXAMPLES_ALLOCATIONS_H
#define EXAMPLES_ALLOCATIONS_H

/* How often this thread has allocated, in any library. */
long allocation_count(void);

#endif
