/* An array as a kernel finds it: perhaps byte-swapped, unaligned, or in packed records. The tests
 * fill and read a plain array, and this is a copy of it between guard pages of its own. */
#ifndef RJ_TESTS_STORED_H
#define RJ_TESTS_STORED_H

#include "tests/support/buffer.h"
#include "tests/support/request.h"
#include "tests/support/view.h"

/* Gives the element whose indices are all 0. That is `plain` itself, if the array is stored so. */
const void *stored_copy(const rj_tensor *tensor, test_storage storage, const void *plain,
                        guard_side side, guarded_buffer *copy);

#endif
