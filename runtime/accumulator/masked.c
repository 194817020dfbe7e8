/* Copies states into the layout of a masked accumulation. */
#include "runtime/accumulator/masked.h"

#include <string.h>

/* The one array that may be new is the count, and so far every element was used. */
void rj_mask_states(const rj_accumulation *plain, const unsigned char *states,
                    const rj_accumulation *masked, unsigned char *copy) {
    const rj_state_layout *layout = &masked->layout;
    for (const rj_state_array *to = layout->arrays; to < layout->arrays + layout->count; to++) {
        const rj_state_array *old = rj_find_state_array(&plain->layout, to->tally, to->field);
        unsigned char *array = copy + to->start;
        if (old)
            memcpy(array, states + old->start, (size_t)(plain->outputs * to->bytes));
        for (int64_t i = 0; !old && i < plain->outputs; i++)
            memcpy(array + i * to->bytes, &plain->seen.count, sizeof plain->seen.count);
    }
}
