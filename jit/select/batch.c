/* Reads and writes the records of a batch. */
#include "jit/select/batch.h"

#include "jit/ir/record.h"
#include "jit/ir/vector.h"

typedef struct rj_batch_group group_record;

static ir_value group_at(ir_builder *b, ir_value batch, ir_value group) {
    return IR_ELEMENT(b, IR_FIELD(b, batch, rj_batch_record, groups), group_record, group);
}

void rj_batch_fill(const rj_select_emitter *e, ir_value batch, ir_value inputs, ir_value first,
                   ir_value count) {
    ir_builder *b = e->b;
    IR_SET(b, batch, rj_batch_record, group_count, count);
    ir_loop each = ir_loop_begin(b, "locate", ir_index(b, 0), count);
    ir_value line = ir_add(b, first, each.index);
    ir_value group = ir_take_digit(b, &line, rj_groups_in_line(e));
    const rj_location found = rj_group_of_line(e, rj_locate_line(e, inputs, line), group);
    ir_value record = group_at(b, batch, each.index);
    RJ_EACH_OPERAND(operand, e->recipe)
        ir_store(b, found.in.of[operand], ir_offset_by(b, record, operand * sizeof(void *)));
    IR_SET(b, record, group_record, out, found.out);
    ir_loop_end(b, &each);
}

ir_value rj_batch_groups(const rj_select_emitter *e, ir_value batch) {
    return e->schedule->batch_groups == 1 ? ir_index(e->b, 1)
                                          : IR_GET(e->b, batch, rj_batch_record, group_count);
}

ir_value rj_batch_slices(const rj_select_emitter *e, ir_value batch) {
    return ir_mul(e->b, rj_batch_groups(e, batch), ir_index(e->b, e->schedule->slices));
}

rj_addresses rj_batch_group(const rj_select_emitter *e, ir_value batch, ir_value group) {
    ir_value record = group_at(e->b, batch, group);
    rj_addresses in = {0};
    RJ_EACH_OPERAND(operand, e->recipe)
        in.of[operand] = ir_load_pointer(e->b, record, operand, rj_operand_name(operand));
    return in;
}

void rj_censuses_clear(const rj_select_emitter *e, ir_value censuses, ir_value count) {
    ir_builder *b = e->b;
    ir_loop slice = ir_loop_begin(b, "clear", ir_index(b, 0), count);
    ir_value record = IR_ELEMENT(b, censuses, rj_census_record, slice.index);
    IR_SET(b, record, rj_census_record, absent, ir_index(b, 0));
    IR_SET(b, record, rj_census_record, peak, ir_index(b, rj_bottom_key(e)));
    ir_loop_end(b, &slice);
}

rj_census rj_census_load(const rj_select_emitter *e, ir_value censuses, ir_value slice) {
    ir_builder *b = e->b;
    ir_value record = IR_ELEMENT(b, censuses, rj_census_record, slice);
    return (rj_census){rj_leaves_out(e->recipe) ? IR_GET(b, record, rj_census_record, absent)
                                                : NULL,
                       rj_nan_spoils(e->recipe) ? IR_GET(b, record, rj_census_record, peak) : NULL};
}

static ir_value folded(ir_builder *b, const char *how, ir_value lanes) {
    return ir_is_vector(lanes) ? ir_resize(b, ir_fold_lanes(b, how, lanes), 64, true) : lanes;
}

void rj_census_add(const rj_select_emitter *e, ir_value censuses, ir_value slice, rj_census more) {
    ir_builder *b = e->b;
    const rj_census known = rj_census_load(e, censuses, slice);
    ir_value record = IR_ELEMENT(b, censuses, rj_census_record, slice);
    if (known.absent)
        IR_SET(b, record, rj_census_record, absent,
               ir_add(b, known.absent, folded(b, "add", more.absent)));
    if (known.peak)
        IR_SET(b, record, rj_census_record, peak,
               ir_max(b, known.peak, folded(b, "smax", more.peak)));
}

static ir_value as_lane(const rj_select_emitter *e, ir_value key) {
    return ir_splat(e->b, ir_resize(e->b, key, e->schedule->key_bits, true), 1);
}

void rj_batch_give(const rj_select_emitter *e, ir_value batch, ir_value slice, rj_neighbours found,
                   ir_value outputs, ir_value quantile) {
    ir_builder *b = e->b;
    ir_value group = slice;
    ir_value within = ir_take_digit(b, &group, ir_index(b, e->schedule->slices));
    ir_value offset =
        ir_mul_add(b, within, e->kept.out, IR_GET(b, group_at(b, batch, group), group_record, out));
    const bool is_one_key = found.upper == found.lower;
    found.lower = as_lane(e, found.lower);
    found.upper = is_one_key ? found.lower : as_lane(e, found.upper);
    rj_store_quantile(e, found, outputs, quantile, offset);
}
