/* Leaves some numbers of a request unknown, and walks the variants of its flexible plan. */
#include "shape/plan/call.h"
#include "shape/plan/flexible.h"
#include "shape/schedule/variants.h"
#include "tests/fuzz/plan.h"

static void forget(rj_list *list, uint64_t which) {
    for (int a = 0; a < list->count; a++)
        if (which >> a & 1)
            list->at[a] = RJ_UNKNOWN;
}

/* A broadcast's input keeps its extents of 1, since a ? is never repeated. */
static drawn_request leave_open(const drawn_request *asked, uint64_t choices) {
    drawn_request open = *asked;
    uint64_t extents = choices | choices >> 16;
    if (open.op.kind == RJ_BROADCAST) {
        forget(&open.op.shape, extents);
        for (int a = 0; a < open.inputs->shape.count; a++)
            extents &= ~((uint64_t)(open.inputs->shape.at[a] == 1) << a);
    }
    for (size_t i = 0; i < open.input_count; i++) {
        rj_list *shape = &open.inputs[i].shape;
        uint64_t own = shape->count ? extents >> (open.inputs->shape.count - shape->count) : 0;
        for (int a = 0; i > 0 && a < shape->count; a++)
            own &= ~((uint64_t)(shape->at[a] == 1) << a);
        forget(shape, own);
        forget(&open.inputs[i].strides, choices >> (32 + i));
    }
    return open;
}

static rj_list call_strides(const drawn_request *asked) {
    rj_list all = {0};
    for (size_t i = 0; i < asked->input_count; i++) {
        const rj_list *own = &asked->inputs[i].strides;
        all.set |= own->set;
        for (int a = 0; a < own->count; a++)
            all.at[all.count++] = own->at[a];
    }
    return all;
}

static void check_variants(const rj_plan *plan, const rj_tuning *tuning) {
    rj_variants variants;
    rj_schedule schedule;
    int count = 0;
    bool serves_smallest = false;
    rj_variants_begin(plan, tuning, &variants);
    while (rj_variants_next(&variants, &schedule)) {
        const rj_variant *variant = schedule.variant;
        REQUIRE(++count <= RJ_MAX_RANGES * RJ_MAX_RANGES + 1);
        bool starts_lowest = true;
        for (int i = 0; i < plan->loop_count; i++) {
            if (!plan->flexible.loops[i].extent)
                continue;
            REQUIRE(variant->least[i] >= 1 && variant->least[i] <= variant->most[i]);
            starts_lowest &= variant->least[i] <= plan->loops[i].extent; /* its known factor */
        }
        serves_smallest |= starts_lowest && (variant->typical.count > 0 || plan->count == 0);
        check_variant(&schedule);
    }
    REQUIRE(serves_smallest);
}

void check_flexible(const drawn_request *asked, const rj_list *out_shape, const rj_plan *exact,
                    uint64_t choices) {
    const drawn_request open = leave_open(asked, choices);
    rj_plan plan;
    if (rj_flexible_plan_make(&open.op, open.inputs, open.input_count, NULL, &plan) != RJ_OK) {
        REQUIRE(rj_last_error()[0]);
        return;
    }
    if (plan.outputs > 0 && (plan.count > 0 || !rj_only_marks_kept(&plan.recipe)))
        check_variants(&plan, asked->tuning);
    const rj_list *shape = open.op.kind == RJ_BROADCAST ? out_shape : &asked->inputs->shape;
    const rj_list strides = call_strides(asked);
    rj_call_size size;
    if (rj_check_call(&plan, shape, &strides, &size) == RJ_OK)
        REQUIRE(size.outputs == exact->outputs &&
                (size.outputs == 0 || size.count == exact->count));
}
