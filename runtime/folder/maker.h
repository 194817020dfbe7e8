/* All that a kernel's code depends on, apart from its key. */
#ifndef RJ_RUNTIME_FOLDER_MAKER_H
#define RJ_RUNTIME_FOLDER_MAKER_H

#include "jit/llvm/host.h"

typedef struct {
    const void *build_id;
    size_t build_id_size;
    rj_host host; /* with its features, and LLVM's version */
} rj_maker;

/* False if the library was linked with no build ID. Call it inside the fork gate. */
bool rj_maker_find(rj_maker *maker);

#endif
