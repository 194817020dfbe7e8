/* The name that a user gives to an exported function. */
#ifndef RJ_JIT_EXPORT_SYMBOL_H
#define RJ_JIT_EXPORT_SYMBOL_H

#include "redjit_shape.h"

/* Refuses a name that a header for C and C++ could not declare. `field` is the option that holds
 * it. */
rj_status rj_symbol_check(const char *field, const char *symbol);

#endif
