#include "tests/support/stored.h"

#include "tests/support/element.h"

#include <string.h>

const void *stored_copy(const rj_tensor *tensor, test_storage storage, const void *plain,
                        guard_side side, guarded_buffer *copy) {
    if (!tensor->byte_swapped && !storage.padding && !storage.is_unaligned)
        return plain;
    const view axes = view_of(&tensor->shape, &tensor->strides);
    const int bytes = element_types[tensor->dtype].bytes;
    const int64_t record = bytes + storage.padding, span = view_span(&axes);
    if (!copy->pages)
        *copy = buffer_make(span ? (size_t)(span * record - storage.padding) : 0);
    buffer_place(copy, side, storage.is_unaligned);
    memset(copy->pages, 0x7b, copy->pages_size);
    const unsigned char *from = (const unsigned char *)plain + view_lowest(&axes) * bytes;
    for (int64_t i = 0; i < span; i++)
        for (int byte = 0; byte < bytes; byte++)
            copy->data[i * record + byte] =
                from[i * bytes + (tensor->byte_swapped ? bytes - 1 - byte : byte)];
    return copy->data - view_lowest(&axes) * record;
}
