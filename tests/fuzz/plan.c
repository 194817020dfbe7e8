/* Input: the choices that make a request. */
#include "tests/fuzz/plan.h"
#include "shape/plan/accumulation.h"
#include "shape/plan/exact.h"

/* The lowest and the highest offset that is visited. */
typedef struct {
    int64_t low;
    int64_t high;
} reach;

static void extend(reach *r, int64_t extent, int64_t stride) {
    *(stride < 0 ? &r->low : &r->high) += (extent - 1) * stride;
}

static int64_t elements_of(const rj_list *shape) {
    int64_t elements = 1;
    for (int a = 0; a < shape->count; a++)
        elements *= shape->at[a];
    return elements;
}

static bool covers(reach visited, const rj_list *shape, const rj_list *strides) {
    reach array = {0, strides->set ? 0 : elements_of(shape) - 1};
    for (int a = 0; a < strides->count; a++)
        extend(&array, shape->at[a], strides->at[a]);
    return visited.low == array.low && visited.high == array.high;
}

/* Each input is visited from end to end. A packed one is measured in bytes. */
static void check_reaches(const drawn_request *asked, const rj_plan *plan) {
    RJ_EACH_OPERAND(operand, &plan->recipe) {
        const rj_storage storage = plan->recipe.storage[operand];
        const rj_tensor *input = &asked->inputs[storage.input];
        reach visited = {plan->in_starts[operand], plan->in_starts[operand]};
        for (int i = 0; i < plan->loop_count; i++)
            extend(&visited, plan->loops[i].extent, rj_stride_of(&plan->loops[i], operand));
        if (input->strides_in_bytes && input->strides.set && !storage.is_packed) {
            visited.low *= (int64_t)rj_dtype_size(input->dtype);
            visited.high *= (int64_t)rj_dtype_size(input->dtype);
        }
        REQUIRE(covers(visited, &input->shape, &input->strides));
    }
}

static void check_plan(const drawn_request *asked, const rj_list *out_shape, const rj_plan *plan) {
    REQUIRE(plan->loop_count >= 0 && plan->loop_count <= RJ_MAX_LOOPS);
    REQUIRE(plan->outputs == elements_of(out_shape) && plan->outputs <= RJ_MAX_ELEMENTS);
    if (plan->outputs == 0) {
        REQUIRE(plan->loop_count == 0);
        return;
    }
    const bool reduces = plan->recipe.work != RJ_WORK_COPY;
    reach out = {plan->out_start, plan->out_start};
    reach index = {plan->index_start, plan->index_start};
    int64_t outputs = 1;
    int64_t count = plan->count > 0;
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_loop *loop = &plan->loops[i];
        REQUIRE(loop->extent >= 2 && (reduces ? loop->in >= 0 : loop->out > 0));
        *(rj_is_reduced(loop) ? &count : &outputs) *= loop->extent;
        extend(&out, loop->extent, loop->out);
        extend(&index, loop->extent, loop->index);
    }
    REQUIRE(outputs == plan->outputs && count == plan->count);
    REQUIRE(!reduces || outputs * count == elements_of(&asked->inputs->shape));
    if (count > 0)
        check_reaches(asked, plan);
    if (plan->recipe.norm) {
        REQUIRE(count == 0 || covers(index, &asked->inputs->shape, &asked->out_strides));
        REQUIRE(!rj_gives_stats(&plan->recipe) || covers(out, out_shape, &(rj_list){0}));
        return;
    }
    REQUIRE(covers(out, out_shape, &asked->out_strides));
    REQUIRE(index.low == 0 && index.high == (rj_wants_index(&plan->recipe) ? count - 1 : 0));
}

/* An accumulator's three kernels, with the input as its one batch. */
static void check_accumulation(const drawn_request *asked, const rj_plan *whole) {
    rj_accumulation accumulation;
    rj_advance advance;
    rj_plan plan;
    REQUIRE(rj_accumulation_make(&asked->op, asked->inputs, asked->input_count, &accumulation) ==
            RJ_OK);
    REQUIRE(!whole->recipe.is_masked || rj_accumulation_mask(&accumulation) == RJ_OK);
    REQUIRE(rj_accumulation_take_batch(&accumulation, asked->inputs, asked->input_count, NULL,
                                       &advance, &plan) == RJ_OK);
    REQUIRE(advance.next.count == whole->count && advance.index_offset == 0);
    REQUIRE(plan.outputs == whole->outputs && plan.count == whole->count);
    REQUIRE(accumulation.layout.bytes >= accumulation.outputs * accumulation.layout.output_bytes);
    check_schedule(&plan, asked->tuning);
    accumulation.seen = advance.next;
    rj_accumulation_plan_merge(&accumulation, &plan);
    check_schedule(&plan, asked->tuning);
    REQUIRE(rj_accumulation_plan_read(&accumulation, &plan) == RJ_OK);
    check_schedule(&plan, asked->tuning);
}

/* From a hash, so that the bytes still make the request that they always made. */
static uint64_t choices_of(const uint8_t *data, size_t size) {
    uint64_t hash = size;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ hash >> 29 ^ data[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static void check_request(const drawn_request *asked, const uint8_t *data, size_t size) {
    rj_plan plan;
    if (rj_plan_make(&asked->op, asked->inputs, asked->input_count, &asked->out_strides, &plan) !=
        RJ_OK) {
        REQUIRE(rj_last_error()[0]);
        return;
    }
    rj_inference result = RJ_INFERENCE();
    REQUIRE(rj_infer(&asked->op, asked->inputs, asked->input_count, &result) == RJ_OK &&
            !result.deferred);
    for (int i = 0; plan.recipe.norm && i < result.reduced_axes.count; i++)
        result.shape.at[result.reduced_axes.at[i]] = 1; /* one for each slice */
    check_plan(asked, &result.shape, &plan);
    if (size % 4 == 0 && asked->op.kind == RJ_REDUCE && plan.count > 0)
        check_accumulation(asked, &plan);
    else
        check_schedule(&plan, asked->tuning);
    if (size % 4 == 1) /* the variants take several times as long */
        check_flexible(asked, &result.shape, &plan, choices_of(data, size));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    drawn_request asked = draw_request(data, size);
    check_request(&asked, data, size);
    if (draw_operands(data, size, &asked))
        check_request(&asked, data, size);
    if (draw_normalization(data, size, &asked) || draw_selection(data, size, &asked))
        check_request(&asked, data, size);
    return 0;
}
