/* A request as the arguments that state it. */
#ifndef TOOLS_COMMON_REQUEST_PRINT_H
#define TOOLS_COMMON_REQUEST_PRINT_H

#include "common/request.h"

/* request_make_open turns them into the same request. */
void request_print(FILE *out, const request *shown);

#endif
