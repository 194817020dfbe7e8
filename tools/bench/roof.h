/* The memory roof: a kernel's traffic with none of its arithmetic. roof.c builds alone. */
#ifndef TOOLS_BENCH_ROOF_H
#define TOOLS_BENCH_ROOF_H

#include <stddef.h>
#include <stdint.h>

/* Reads the input once, then writes the output once, with the host's widest vectors. `streams` is
 * 1 or 4: how many places of a buffer each thread works at. Time both, and take the better.
 * Threads need OpenMP. Returns the OR of all bytes read, so that no load can be left out. */
uint8_t roof_pass(const void *input, size_t input_bytes, void *output, size_t output_bytes,
                  int streams, int threads);

/* The same traffic as a copy, which writes while it reads. If one buffer is longer, roof_pass does
 * the rest of it. `streams` may also be 0, for the C library's memcpy. The two buffers may start at
 * one address; each byte is then read and written back, and 0 streams act as 1. */
void roof_copy(const void *input, size_t input_bytes, void *output, size_t output_bytes,
               int streams, int threads);

#endif
