/* The name that a user gives to an exported function. */
#ifndef RJ_JIT_EXPORT_SYMBOL_H
#define RJ_JIT_EXPORT_SYMBOL_H

#include "redjit_shape.h"

/* Refuses a name that a header for C and C++ could not declare. */
rj_status rj_symbol_check(const char *symbol);

#endif
