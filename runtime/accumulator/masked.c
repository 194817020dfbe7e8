/* Copies states into the layout of a masked accumulation. */
#include "runtime/accumulator/masked.h"

#include "runtime/cache/context.h"
#include "shape/base/error.h"

#include <stdlib.h>
#include <string.h>

/* The one array that may be new is the count, and so far every element was used. */
static void copy_states(const rj_accumulator *plain, rj_accumulator *copy) {
    const rj_accumulation *from = &plain->accumulation;
    const rj_state_layout *layout = &copy->accumulation.layout;
    for (const rj_state_array *to = layout->arrays; to < layout->arrays + layout->count; to++) {
        const rj_state_array *old = rj_find_state_array(&from->layout, to->tally, to->field);
        unsigned char *array = copy->states + to->start;
        if (old)
            memcpy(array, plain->states + old->start, (size_t)(from->outputs * to->bytes));
        for (int64_t i = 0; !old && i < from->outputs; i++)
            memcpy(array + i * to->bytes, &from->seen.count, sizeof from->seen.count);
    }
}

rj_status rj_masked_copy(const rj_accumulator *plain, rj_accumulator **copy) {
    rj_accumulator *made = *copy = calloc(1, sizeof *made);
    if (!made)
        return rj_fail(RJ_ERROR_MEMORY, "no memory for an accumulator");
    made->context = rj_context_retain(plain->context);
    made->target = plain->target;
    made->accumulation = plain->accumulation;
    RJ_TRY(rj_accumulation_mask(&made->accumulation));
    if (plain->accumulation.seen.count == 0)
        return RJ_OK;
    RJ_TRY(rj_reserve_states(&made->accumulation.layout, &made->states));
    copy_states(plain, made);
    return RJ_OK;
}
