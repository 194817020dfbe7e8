/* The C header of an exported kernel. */
#ifndef RJ_JIT_EXPORT_HEADER_H
#define RJ_JIT_EXPORT_HEADER_H

#include "jit/jit.h"

#include <stdio.h>

rj_status rj_header_print(const rj_origin *origin, const char *symbol, const rj_target *target,
                          FILE *out);

#endif
