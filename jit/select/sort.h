/* Sorts rows of keys, each lane by itself. */
#ifndef RJ_JIT_SELECT_SORT_H
#define RJ_JIT_SELECT_SORT_H

#include "jit/select/emitter.h"

/* In registers. Only the rows whose bits are set in `ranks` come out right. */
void rj_sort_values(ir_builder *b, ir_value *rows, int count, uint64_t ranks);

static inline ir_value rj_row_at(const rj_select_emitter *e, ir_value rows, ir_value index) {
    return ir_offset(e->b, rows, index, e->schedule->lanes * rj_key_bytes(e));
}

/* A buffer on the stack, with a row for each element of a slice. It can be sorted many times. */
ir_value rj_rows_begin(const rj_select_emitter *e);

/* Cache lines that the next group will read: one for each row, `step` bytes apart. */
typedef struct {
    ir_value first; /* or NULL */
    ir_value step;
} rj_lines;

/* It prefetches the lines meanwhile, one in each of its longer steps. */
void rj_sort_rows(const rj_select_emitter *e, ir_value rows, rj_lines ahead);

#endif
