/* Halves a piece along one axis after another, until it fits the budget. */
#include "run/cut.h"

#include "common/layout.h"

#include <inttypes.h>
#include <math.h>

/* An allowance for one statistic's state in an accumulator, and that of the batch beside it. */
enum { STATE_BYTES = 64 };

/* A budget grows up to a limit, until the average read or write has this many bytes. */
enum { MOST_GROWN_BUDGET = 1 << 30, LONG_TRANSFER = 2048 };

bool cuts_reduced_axis(const view *seen, const rj_list *step) {
    for (int axis = 0; axis < step->count; axis++)
        if (seen->roles[axis] == REDUCED && step->at[axis] < seen->shape.at[axis])
            return true;
    return false;
}

static rj_list operand_step(const grid *stored, const rj_list *step) {
    return operand_box(stored, &(box){.shape = *step}).shape;
}

static uint64_t input_bytes(const cutter *limits, const rj_list *step) {
    const rj_list shape = view_fill(limits->seen, *step, REPEATED, 1);
    uint64_t bytes = element_count(&shape) * rj_dtype_size(limits->asked->input.dtype);
    for (int i = 0; i < limits->operands->count; i++) {
        const operand *next = &limits->operands->at[i];
        const grid stored = operand_grid(next, limits->seen);
        const rj_list read = operand_step(&stored, step);
        bytes += element_count(&read) * rj_dtype_size(next->file.header.type.dtype);
    }
    return bytes;
}

static rj_list result_step(const view *seen, const rj_list *step, int output) {
    return view_result_box(seen, &(box){.shape = *step}, output).shape;
}

static uint64_t result_bytes(const cutter *limits, const rj_list *step) {
    const rj_inference *result = &limits->asked->result;
    const int64_t state = cuts_reduced_axis(limits->seen, step) ? STATE_BYTES : 0;
    uint64_t bytes = 0;
    for (int i = 0; i < result->output_count; i++) {
        const rj_list shape = result_step(limits->seen, step, i);
        bytes += element_count(&shape) * (rj_dtype_size(result->dtypes[i]) + state);
    }
    return bytes;
}

static bool input_fits(const cutter *limits, const rj_list *step) {
    return input_bytes(limits, step) <= (uint64_t)limits->budget;
}

static bool results_fit(const cutter *limits, const rj_list *step) {
    return result_bytes(limits, step) <= (uint64_t)limits->budget;
}

static double runs_in(const grid *whole, const rj_list *shape) {
    const int64_t length = run_length(whole, shape);
    return length ? (double)element_count(&whole->shape) / length : 0;
}

/* An operand that is broadcast may be read again for each piece. */
static double operand_reads(const cutter *limits, const grid *file, const rj_list *step) {
    double per_piece = 0;
    for (int i = 0; i < limits->operands->count; i++) {
        const grid stored = operand_grid(&limits->operands->at[i], limits->seen);
        const rj_list read = operand_step(&stored, step);
        const int64_t length = run_length(&stored, &read);
        per_piece += length ? (double)element_count(&read) / length : 0;
    }
    return per_piece ? per_piece * (double)box_count(file, step) : 0;
}

/* The reads and writes that the whole job takes. */
static double transfers(const cutter *limits, const grid *file, const rj_list *step) {
    const view *seen = limits->seen;
    const grid stored = {view_fill(seen, file->shape, REPEATED, 1), file->order};
    const rj_list read = view_fill(seen, *step, REPEATED, 1);
    double count = runs_in(&stored, &read) + operand_reads(limits, file, step);
    for (int i = 0; i < limits->asked->result.output_count; i++) {
        const grid whole = view_result(seen, i);
        const rj_list written = result_step(seen, step, i);
        count += runs_in(&whole, &written);
    }
    return count;
}

/* Among the axes that have one of the two roles, halves the one that adds the fewest reads and
 * writes. That is usually the file's outermost. In a file of Fortran order it may be another, since
 * the results are in C order, and their writes would scatter. */
static bool halve(const cutter *limits, const grid *file, role one, role other, rj_list *step) {
    const rj_list before = *step;
    double fewest = INFINITY;
    for (int i = 0; i < before.count; i++) {
        const int64_t axis = file->order.at[i];
        const role found = limits->seen->roles[axis];
        if (before.at[axis] <= 1 || (found != one && found != other))
            continue;
        rj_list halved = before;
        halved.at[axis] -= halved.at[axis] / 2;
        const double count = transfers(limits, file, &halved);
        if (count < fewest) {
            fewest = count;
            *step = halved;
        }
    }
    return fewest < INFINITY;
}

rj_list cut_any_axes(const cutter *limits, const grid *file, rj_list step) {
    for (bool halved = true; halved;)
        halved = (!results_fit(limits, &step) && halve(limits, file, KEPT, REPEATED, &step)) ||
                 (!input_fits(limits, &step) && halve(limits, file, KEPT, REDUCED, &step));
    return step;
}

rj_list cut_reduced_axes(const cutter *limits, const grid *file, rj_list step) {
    for (bool halved = true; halved;)
        halved = !input_fits(limits, &step) && halve(limits, file, REDUCED, REDUCED, &step);
    return step;
}

static uint64_t budget_for(const cutter *limits, const rj_list *step) {
    const uint64_t read = input_bytes(limits, step);
    const uint64_t written = result_bytes(limits, step);
    return read > written ? read : written;
}

static bool has_short_transfers(const cutter *limits, const grid *file, const rj_list *step) {
    const uint64_t bytes = input_bytes(limits, &file->shape) + result_bytes(limits, &file->shape);
    return transfers(limits, file, step) * LONG_TRANSFER > (double)bytes;
}

bool cut_between_slices(cutter limits, const grid *file, bool may_grow, rj_list *step,
                        problem *why) {
    for (;; limits.budget *= 2) {
        const uint64_t budget = limits.budget;
        *step = file->shape;
        for (bool halved = true; halved;)
            halved = budget_for(&limits, step) > budget && halve(&limits, file, KEPT, KEPT, step);
        const uint64_t needed = budget_for(&limits, step);
        if (!may_grow || budget >= MOST_GROWN_BUDGET)
            return needed <= budget ||
                   fail(why,
                        "a %s holds whole slices, and one takes %" PRIu64
                        " bytes, but a piece may take %" PRIu64 "; raise --piece-bytes, if twice "
                        "the slice fits in memory",
                        limits.seen->normalises ? "normalisation" : "median or a quantile", needed,
                        budget);
        if (needed <= budget && !has_short_transfers(&limits, file, step))
            return true;
    }
}
