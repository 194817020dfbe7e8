#include "tests/support/trial.h"

#include "tests/support/sides.h"
#include "tests/support/stored.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

/* Large but finite in every type, so that skipping NaN does not hide a stray read. */
enum { GAP_BYTE = 0x7b };

static guarded_buffer buffer_for(rj_dtype dtype, const view *axes) {
    return buffer_make((size_t)(view_span(axes) * element_types[dtype].bytes));
}

static void *place(guarded_buffer *buffer, rj_dtype dtype, const view *axes, guard_side side,
                   int inset) {
    const int64_t bytes = element_types[dtype].bytes;
    buffer_place(buffer, side, (size_t)(inset * bytes));
    return buffer->data - view_lowest(axes) * bytes;
}

static trial_side make_side(const test_request *request, const rj_tensor *tensor) {
    trial_side side = {.axes = view_of(&tensor->shape, &tensor->strides)};
    rj_tensor broadcast = RJ_TENSOR(.shape = request->input.shape, .strides = RJ_EMPTY);
    for (int own = side.axes.rank - broadcast.shape.count; own < side.axes.rank; own++)
        list_append(&broadcast.strides,
                    own < 0 || side.axes.extents[own] == 1 ? 0 : side.axes.strides[own]);
    side.slices = slicing_of(&request->op, &broadcast);
    side.buffer = buffer_for(tensor->dtype, &side.axes);
    return side;
}

const view *trial_output_view(const trial *t, int output) {
    return is_norm(&t->request.op) && output > 0 ? &t->stats_view : &t->out_view;
}

bool trial_make(trial *t, const test_request *request) {
    *t = (trial){.request = *request, .inference = RJ_INFERENCE()};
    const test_inputs inputs = request_inputs(request);
    if (rj_infer(&request->op, inputs.at, inputs.count, &t->inference) != RJ_OK)
        return trial_fail(t, "refused: %s", rj_last_error());
    t->slices = slicing_of(&request->op, &request->input);
    t->in_view = view_of(&request->input.shape, &request->input.strides);
    t->out_view = view_of(&t->inference.shape, &request->options.out_strides);
    t->stats_view = view_of(&t->inference.stats_shape, &(rj_list){0});
    for (int i = 0; i < t->inference.output_count; i++) {
        const int64_t inferred = view_count(trial_output_view(t, i));
        const int64_t wanted =
            view_count(is_norm(&request->op) && i == 0 ? &t->in_view : &t->slices.starts);
        if (inferred != wanted)
            return trial_fail(t, "inferred %" PRId64 " elements for output %d, and not %" PRId64,
                              inferred, i, wanted);
    }
    t->in_buffer = buffer_for(request->input.dtype, &t->in_view);
    for (int i = 0; i < t->inference.output_count; i++)
        t->out_buffers[i] = buffer_for(t->inference.dtypes[i], trial_output_view(t, i));
    for (int i = 0; i < request->side_count; i++)
        t->sides[i] = make_side(request, &request->sides[i]);
    trial_place(t, AGAINST_START, 0);
    return true;
}

void trial_free(trial *t) {
    buffer_free(&t->in_buffer);
    for (int i = 0; i < MOST_SIDES; i++)
        buffer_free(&t->sides[i].buffer);
    for (int i = 0; i < MOST_INPUTS; i++)
        buffer_free(&t->copies[i]);
    for (int i = 0; i < RJ_MAX_OUTPUTS; i++)
        buffer_free(&t->out_buffers[i]);
}

void trial_fill(trial *t, data_kind kind, uint64_t seed) {
    const slicing whole = {.slice = t->in_view};
    t->data_name = data_kind_name(kind);
    t->data_seed = seed;
    memset(t->in_buffer.pages, GAP_BYTE, t->in_buffer.pages_size);
    data_fill(t->request.input.dtype, t->input, is_copy(&t->request.op) ? &whole : &t->slices, kind,
              seed);
    sides_fill(t, seed);
}

bool trial_may_work_in_place(const trial *t) {
    bool fits =
        is_norm(&t->request.op) && t->request.storage[0].padding == 0 &&
        element_types[t->request.input.dtype].bytes == element_types[t->inference.dtypes[0]].bytes;
    for (int a = 0; fits && a < t->in_view.rank; a++)
        fits = t->in_view.extents[a] == 1 || t->in_view.strides[a] == t->out_view.strides[a];
    return fits;
}

/* The trial's own input stays as it is, for the reference. */
static void move_data_into_result(trial *t) {
    const int64_t bytes = element_types[t->request.input.dtype].bytes;
    cursor elements = {.axes = &t->in_view};
    for (int64_t left = view_count(&t->in_view); left > 0; left--) {
        const int64_t at = cursor_next(&elements) * bytes;
        memcpy((char *)t->outputs[0] + at, (const char *)t->inputs[0] + at, (size_t)bytes);
    }
    t->inputs[0] = t->outputs[0];
}

void trial_place(trial *t, guard_side side, int inset) {
    t->input = place(&t->in_buffer, t->request.input.dtype, &t->in_view, side, inset);
    t->inputs[0] = stored_copy(&t->request.input, t->request.storage[0], t->input, side, t->copies);
    for (int i = 0; i < t->request.side_count; i++) {
        const rj_tensor *tensor = &t->request.sides[i];
        trial_side *array = &t->sides[i];
        array->plain = place(&array->buffer, tensor->dtype, &array->axes, side, inset);
        t->inputs[1 + i] =
            stored_copy(tensor, t->request.storage[1 + i], array->plain, side, &t->copies[1 + i]);
    }
    for (int i = 0; i < t->inference.output_count; i++) {
        guarded_buffer *buffer = &t->out_buffers[i];
        t->outputs[i] = place(buffer, t->inference.dtypes[i], trial_output_view(t, i), side, inset);
        memset(buffer->pages, TRIAL_UNWRITTEN, buffer->pages_size);
    }
    if (t->is_in_place)
        move_data_into_result(t);
}

static uint64_t digest_with_one_nan(uint64_t digest, rj_dtype dtype, const guarded_buffer *buffer) {
    const uint64_t infinity = element_bits(dtype, INFINITY);
    const uint64_t sign = element_bits(dtype, -0.0);
    const int64_t count = (int64_t)buffer->size / element_types[dtype].bytes;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t bits = element_load(dtype, buffer->data, i);
        digest = (digest ^ digest >> 32) * UINT64_C(0x9e3779b97f4a7c15) +
                 ((bits & ~sign) > infinity ? infinity + 1 : bits);
    }
    return digest;
}

uint64_t trial_digest(const trial *t) {
    uint64_t digest = 0;
    for (int i = 0; i < t->inference.output_count; i++) {
        const guarded_buffer *buffer = &t->out_buffers[i];
        digest = is_norm(&t->request.op)
                     ? digest_with_one_nan(digest, t->inference.dtypes[i], buffer)
                     : hash_bytes(digest, buffer->data, buffer->size);
    }
    return digest;
}

bool trial_fail(trial *t, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(t->failure, sizeof t->failure, format, arguments);
    va_end(arguments);
    return false;
}

void trial_print(const trial *t, FILE *out) {
    fputs("  jit-dump ", out);
    request_print(&t->request, out);
    if (t->is_in_place)
        fputs(" # in place", out);
    if (t->data_name)
        fprintf(out, "\n  data: %s, seed %" PRIu64, t->data_name, t->data_seed);
    fprintf(out, "\n  %s\n", t->failure);
}
