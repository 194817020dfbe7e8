/* Changes the byte order of elements in place. */
#ifndef REDJIT_PYTHON_SWAP_H
#define REDJIT_PYTHON_SWAP_H

#include <stddef.h>
#include <stdint.h>

/* The elements are dense and aligned, and have 2, 4 or 8 bytes. It needs no GIL. */
void swap_bytes(void *elements, int64_t count, size_t size);

#endif
