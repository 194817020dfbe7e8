/* Reads each piece of the input, and passes it to a kernel or an accumulator. */
#include "run/compute.h"

#include "common/layout.h"
#include "run/cut.h"
#include "run/piece.h"
#include "run/progress.h"

#include <inttypes.h>

enum { DEFAULT_PIECE_BYTES = 32 << 20 };

typedef struct {
    const source *input;
    view seen;
    cutter limits;
    bool has_default_budget;
    rj_options options;
    rj_run_options run_options;
    rj_context *context;
    loaded_piece loaded;
    results found;
    progress meter;
} job;

static grid share_of(const job *work, const source_file *file) {
    const view *seen = &work->seen;
    return (grid){work->input->file_count > 1 ? file->header.shape : seen->shape,
                  file->header.fortran_order ? seen->fortran_order : seen->c_order};
}

static const source_file *largest_file(const source *input) {
    const source_file *largest = input->files;
    for (int i = 1; i < input->file_count; i++)
        if (input->files[i].header.data_size > largest->header.data_size)
            largest = &input->files[i];
    return largest;
}

/* The kept axes from one list, and the reduced axes from another. */
static rj_list combine(const view *seen, rj_list kept, const rj_list *reduced) {
    for (int axis = 0; axis < kept.count; axis++)
        if (seen->roles[axis] == REDUCED)
            kept.at[axis] = reduced->at[axis];
    return kept;
}

/* A box of one file, as a box of the whole view. */
static box within_whole(const job *work, const source_file *file, box piece) {
    piece.start.at[work->input->joined_axis] += file->start;
    return piece;
}

static bool load(job *work, const source_file *file, const box *piece, problem *why) {
    const grid share = share_of(work, file);
    const box placed = within_whole(work, file, *piece);
    TRY(load_data(&work->loaded, &work->seen, file, &share, piece, why));
    TRY(load_operands(&work->loaded, &work->seen, work->limits.operands, &placed, why));
    progress_add(&work->meter, element_count(&piece->shape));
    return true;
}

static bool load_from_all(job *work, const box *piece, problem *why) {
    const source_file *largest = largest_file(work->input);
    if (work->input->file_count == 1 || !request_selects(work->limits.asked))
        return load(work, largest, piece, why);
    const grid share = share_of(work, largest);
    TRY(load_joined(&work->loaded, &work->seen, work->input, &share.order, piece, work->context,
                    why));
    progress_add(&work->meter, element_count(&piece->shape));
    return load_operands(&work->loaded, &work->seen, work->limits.operands, piece, why);
}

static bool run_kernel(job *work, const box *piece, problem *why) {
    rj_op op = work->seen.op;
    if (op.kind == RJ_BROADCAST)
        op.shape = piece->shape;
    TRY(load_from_all(work, piece, why));
    const request *asked = work->limits.asked;
    const loaded_piece *loaded = &work->loaded;
    rj_kernel *kernel;
    TRY(succeeded(rj_prepare(work->context, &op, loaded->tensors, asked->input_count,
                             &work->options, &kernel),
                  why));
    const rj_status status = rj_kernel_run(kernel, loaded->data, asked->input_count, work->found.at,
                                           asked->result.output_count, &work->run_options);
    rj_kernel_release(kernel);
    return succeeded(status, why);
}

static rj_list offset_of(const job *work, const source_file *file, const box *piece) {
    const box placed = within_whole(work, file, *piece);
    rj_list offset = RJ_EMPTY;
    for (int axis = 0; axis < piece->start.count; axis++)
        if (work->seen.roles[axis] == REDUCED)
            offset.at[offset.count++] = placed.start.at[axis];
    return offset;
}

static bool add_file(job *work, rj_accumulator *accumulator, const source_file *file,
                     const box *part, const rj_list *part_step, problem *why) {
    const view *seen = &work->seen;
    const grid share = share_of(work, file);
    const rj_list step =
        cut_reduced_axes(&work->limits, &share, combine(seen, *part_step, &share.shape));
    const grid slab = {combine(seen, part->shape, &share.shape), share.order};
    const int64_t count = file->header.data_size ? box_count(&slab, &step) : 0;
    for (int64_t i = 0; i < count; i++) {
        box piece = box_at(&slab, &step, i);
        piece.start = combine(seen, part->start, &piece.start);
        const rj_list offset = offset_of(work, file, &piece);
        TRY(load(work, file, &piece, why));
        TRY(succeeded(rj_accumulator_update(accumulator, work->loaded.tensors, work->loaded.data,
                                            work->limits.asked->input_count, &offset,
                                            &work->run_options),
                      why));
    }
    return true;
}

static bool accumulate(job *work, const box *part, const rj_list *step, problem *why) {
    const source *input = work->input;
    const request *asked = work->limits.asked;
    const int weights = request_operand(asked, RJ_WEIGHTS);
    const rj_tensor whole[] = {
        RJ_TENSOR(.dtype = asked->input.dtype, .shape = part->shape),
        RJ_TENSOR(.dtype = asked->inputs[weights].dtype, .role = RJ_WEIGHTS),
    };
    rj_accumulator *accumulator;
    TRY(succeeded(rj_accumulator_create(work->context, &work->seen.op, whole, weights ? 2 : 1,
                                        &work->options, &accumulator),
                  why));
    bool ok = true;
    for (int i = 0; ok && i < input->file_count; i++)
        ok = add_file(work, accumulator, &input->files[i], part, step, why);
    const int outputs = asked->result.output_count;
    ok = ok && succeeded(rj_accumulator_read(accumulator, work->found.at, outputs), why);
    rj_accumulator_destroy(accumulator);
    return ok;
}

static bool choose_step(const job *work, const grid *largest, rj_list *step, problem *why) {
    const view *seen = &work->seen;
    *step = seen->shape;
    if (view_slices(seen, &seen->shape) == 0)
        return true;
    if (seen->normalises || request_selects(work->limits.asked))
        return cut_between_slices(work->limits, &(grid){seen->shape, largest->order},
                                  work->has_default_budget, step, why);
    *step = cut_any_axes(&work->limits, largest, largest->shape);
    return true;
}

static bool reserve_part(job *work, const box *part, problem *why) {
    request sized = *work->limits.asked;
    sized.result.shape = view_result_box(&work->seen, part, 0).shape;
    sized.result.stats_shape = view_result_box(&work->seen, part, 1).shape;
    return results_reserve(&work->found, &sized, why);
}

static bool compute_parts(job *work, writer *out, problem *why) {
    const view *seen = &work->seen;
    const grid largest = share_of(work, largest_file(work->input));
    rj_list step;
    TRY(choose_step(work, &largest, &step, why));
    const rj_list part_step = combine(seen, step, &seen->shape);
    const grid whole = {seen->shape, largest.order};

    for (int64_t i = 0; i < box_count(&whole, &part_step); i++) {
        const box part = box_at(&whole, &part_step, i);
        TRY(reserve_part(work, &part, why));
        TRY(cuts_reduced_axis(seen, &step) ? accumulate(work, &part, &step, why)
                                           : run_kernel(work, &part, why));
        TRY(writer_add(out, seen, &part, &work->found, why));
    }
    return true;
}

bool compute(const request *asked, const source *input, const operand_list *operands, writer *out,
             const compute_options *chosen, problem *why) {
    job work = {input, view_of(asked), .options = RJ_OPTIONS(.cpu = chosen->cpu),
                .run_options = RJ_RUN_OPTIONS(.threads = chosen->threads)};
    work.has_default_budget = chosen->piece_bytes == 0;
    work.limits = (cutter){&work.seen, asked, operands,
                           work.has_default_budget ? DEFAULT_PIECE_BYTES : chosen->piece_bytes};
    work.meter.total = element_count(&work.seen.shape);
    if (work.meter.total > RJ_MAX_ELEMENTS)
        return fail(why, "the request moves %" PRId64 " elements; the limit is %" PRId64,
                    work.meter.total, RJ_MAX_ELEMENTS);
    const bool ok =
        succeeded(rj_context_create(NULL, &work.context), why) && compute_parts(&work, out, why);
    progress_clear(&work.meter);
    unmap(&work.found.memory);
    unload_piece(&work.loaded);
    rj_context_destroy(work.context);
    return ok;
}
