/* Runs a kernel on threads. The code fixes the pieces and the order of merging; the thread count
 * decides only who computes which piece, so it cannot change a bit of the result. */
#include "runtime/float_mode.h"
#include "runtime/kernel.h"
#include "runtime/stack.h"
#include "runtime/threads.h"
#include "shape/base/arith.h"
#include "shape/base/dtype.h"
#include "shape/base/sized.h"

#include <inttypes.h>
#include <stdlib.h>

/* A piece is a unit, or a chunk of one; jit/jit.h defines those. A share is a run of pieces for one
 * thread. 2 units of 5 chunks are 10 pieces, and 3 threads get pieces 0-3, 4-6 and 7-9. */
typedef struct {
    const rj_code *code;
    const void *const *inputs;
    void *const *outputs;
    const rj_run_options *options;
    size_t scratch_size;
    int64_t shares;
    rj_float_mode mode;    /* the caller's */
    unsigned char *states; /* one for each piece, if they are chunks */
} job;

static int64_t piece_count(const rj_code *code) {
    return code->units * code->chunks;
}

static int64_t first_piece(const job *work, int64_t share) {
    const int64_t pieces = piece_count(work->code);
    return share * (pieces / work->shares) + rj_min(share, pieces % work->shares);
}

static void *state_of(const job *work, int64_t piece) {
    return work->states + (size_t)piece * work->code->state_size;
}

static void run_share_of_units(const job *work, int64_t share) {
    work->code->run_units(work->inputs, work->outputs, first_piece(work, share),
                          first_piece(work, share + 1));
}

static void run_share_of_chunks(const job *work, int64_t share) {
    const int64_t chunks = work->code->chunks;
    const int64_t end = first_piece(work, share + 1);
    for (int64_t piece = first_piece(work, share); piece < end; piece++)
        work->code->run_chunk(work->inputs, state_of(work, piece), piece / chunks, piece % chunks);
}

/* A worker has the floating-point mode that it started with, so each task borrows the caller's. */
static void run_share(void *argument, int64_t share) {
    const job *work = argument;
    const rj_float_mode own = rj_float_mode_swap(work->mode);
    if (work->code->chunks == 1)
        run_share_of_units(work, share);
    else
        run_share_of_chunks(work, share);
    rj_float_mode_swap(own);
}

static void merge_and_finish(const job *work) {
    const rj_code *code = work->code;
    for (int64_t unit = 0; unit < code->units; unit++) {
        const int64_t first = unit * code->chunks;
        for (int64_t chunk = 1; chunk < code->chunks; chunk++)
            code->merge(state_of(work, first), state_of(work, first + chunk), code->state_cells);
        code->finish(state_of(work, first), work->outputs, unit);
    }
}

static void run_shares(job *work) {
    const rj_run_options *options = work->options;
    const rj_parallel_for parallel_for =
        options->parallel_for ? options->parallel_for : rj_default_parallel_for;
    work->mode = rj_float_mode_get();
    parallel_for(options->user, work->shares, run_share, work);
}

static rj_status run_in_chunks(job *work) {
    const rj_run_options *options = work->options;
    unsigned char *scratch = options->scratch ? options->scratch : malloc(work->scratch_size);
    if (!scratch)
        return rj_fail(RJ_ERROR_MEMORY, "no memory for %zu bytes of scratch", work->scratch_size);
    work->states = scratch + -(uintptr_t)scratch % RJ_STATE_ALIGNMENT;
    run_shares(work);
    merge_and_finish(work);
    if (!options->scratch)
        free(scratch);
    return RJ_OK;
}

static rj_status run_job(void *argument) {
    job *work = argument;
    if (work->shares <= 1)
        work->code->function(work->inputs, work->outputs);
    else if (work->code->chunks == 1)
        run_shares(work);
    else
        return run_in_chunks(work);
    return RJ_OK;
}

/* A kernel takes up to 64 KiB of stack, and OpenMP a little more. A caller that brings its own
 * scratch or threads expects no allocation behind its back, and so provides the stack too. */
static bool needs_spare_stack(const rj_run_options *options) {
    enum { RUN_STACK = 80 << 10 };
    return !options->scratch && !options->parallel_for && rj_stack_left(RUN_STACK) < RUN_STACK;
}

static int64_t share_count(const rj_code *code, const rj_run_options *options) {
    if (code->max_threads == 1 || (!options->parallel_for && rj_workers_are_late(code->cycles)))
        return 1;
    return rj_min(options->threads ? options->threads : rj_default_threads(),
                  rj_min(code->max_threads, piece_count(code)));
}

size_t rj_kernel_scratch_size(const rj_kernel *kernel) {
    if (!kernel || kernel->code.max_threads == 1 || kernel->code.chunks == 1)
        return 0;
    return (size_t)piece_count(&kernel->code) * kernel->code.state_size + RJ_STATE_ALIGNMENT - 1;
}

static rj_status check_list(const char *noun, const void *list, size_t count, size_t expected) {
    if (count != expected)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s_count is %zu, but the kernel takes %zu", noun, count,
                       expected);
    return list ? RJ_OK : rj_fail(RJ_ERROR_ARGUMENT, "%ss is NULL", noun);
}

static rj_status check_pointer(const char *list, size_t index, const void *data, rj_dtype dtype) {
    const int bytes = rj_dtypes[dtype].bytes;
    if (!data)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s[%zu] is NULL, but its array is not empty", list,
                       index);
    if ((uintptr_t)data & (uintptr_t)(bytes - 1))
        return rj_fail(RJ_ERROR_ARGUMENT, "%s[%zu] is %p, which is not aligned to %d bytes", list,
                       index, data, bytes);
    return RJ_OK;
}

static rj_status check_operands(const rj_kernel *kernel, const void *const *inputs,
                                size_t input_count, void *const *outputs, size_t output_count) {
    const rj_recipe *recipe = rj_kernel_recipe(kernel);
    RJ_TRY(check_list("input", inputs, input_count, 1));
    RJ_TRY(check_list("output", outputs, output_count, (size_t)rj_output_count(recipe)));
    if (kernel->reads_input)
        RJ_TRY(check_pointer("inputs", 0, inputs[0], recipe->dtype));
    for (size_t i = 0; kernel->writes_outputs && i < output_count; i++)
        RJ_TRY(check_pointer("outputs", i, outputs[i], recipe->out_dtypes[i]));
    return RJ_OK;
}

static rj_status check_options(const rj_run_options *options, size_t scratch_size) {
    if (options->threads < 0)
        return rj_fail(RJ_ERROR_ARGUMENT, "options.threads is %" PRId32 ", which is negative",
                       options->threads);
    if (options->scratch && options->scratch_size < scratch_size)
        return rj_fail(RJ_ERROR_ARGUMENT, "options.scratch_size is %zu, but the kernel needs %zu",
                       options->scratch_size, scratch_size);
    return RJ_OK;
}

rj_status rj_kernel_run(const rj_kernel *kernel, const void *const *inputs, size_t input_count,
                        void *const *outputs, size_t output_count, const rj_run_options *options) {
    static const rj_run_options defaults = {.size = sizeof defaults};
    if (!kernel)
        return rj_fail(RJ_ERROR_ARGUMENT, "kernel is NULL");
    if (!options)
        options = &defaults;
    RJ_TAKE_IN(options);
    const size_t scratch_size = rj_kernel_scratch_size(kernel);
    RJ_TRY(check_operands(kernel, inputs, input_count, outputs, output_count));
    RJ_TRY(check_options(options, scratch_size));

    job work = {.code = &kernel->code,
                .inputs = inputs,
                .outputs = outputs,
                .options = options,
                .scratch_size = scratch_size,
                .shares = share_count(&kernel->code, options)};
    return needs_spare_stack(options) ? rj_on_spare_stack(run_job, &work) : run_job(&work);
}
