/* Assertions about statuses that show the library's message when they fail. */
#ifndef RJ_TESTS_SHAPE_EXPECT_H
#define RJ_TESTS_SHAPE_EXPECT_H

#include "redjit_shape.h"
#include "tests/support/element.h"
#include "tests/support/unit.h"

#include <string.h>

#define expect_ok(call)                                 \
    do {                                                \
        if ((call) != RJ_OK)                            \
            fail_msg("it failed: %s", rj_last_error()); \
    } while (0)

/* The call fails with `status`, and its message holds `words`. */
#define expect_refusal(call, status, words)                                                       \
    do {                                                                                          \
        const rj_status got_ = (call);                                                            \
        if (got_ != (status) || !strstr(rj_last_error(), words))                                  \
            fail_msg("status %d, '%s'; expected %d, '%s'", got_, rj_last_error(), status, words); \
    } while (0)

/* Shorthand for requests: RJ_OP(OF(RJ_VAR, RJ_MEAN)) and INPUT(RJ_F32, 4, 3). */
#define INPUT(type, ...) RJ_TENSOR(.dtype = (type), .shape = RJ_DIMS(__VA_ARGS__))
#define OF(...) .stats = RJ_STATS(__VA_ARGS__)

#endif
