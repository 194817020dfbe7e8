/* Keeps the kernel folder within its bound, with no lock between processes. */
#ifndef RJ_RUNTIME_FOLDER_BOUND_H
#define RJ_RUNTIME_FOLDER_BOUND_H

#include <stdbool.h>
#include <stddef.h>

/* Listing a large folder takes longer than a compile. So this file has a byte for each block that
 * the kernels take, and the folder is listed only when that says that it is full. */
#define RJ_LEDGER_NAME "redjit-ledger"

/* Whether a file of this size may be written at all. */
bool rj_bound_admits(size_t size, size_t max_bytes);

/* Enters a new file of this size in the ledger, which is open for appending, or is -1. If the
 * folder is then too large, it removes the least recently used kernels, and nothing else. */
void rj_bound_keep(int folder, int ledger, size_t size, size_t max_bytes);

#endif
