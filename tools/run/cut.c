/* Halves a piece along one axis after another, until it fits the budget. */
#include "run/cut.h"

#include "common/layout.h"

#include <math.h>

/* An allowance for one statistic's state in an accumulator, and that of the batch beside it. */
enum { STATE_BYTES = 64 };

bool cuts_reduced_axis(const view *seen, const rj_list *step) {
    for (int axis = 0; axis < step->count; axis++)
        if (seen->roles[axis] == REDUCED && step->at[axis] < seen->shape.at[axis])
            return true;
    return false;
}

static rj_list operand_step(const grid *stored, const rj_list *step) {
    return operand_box(stored, &(box){.shape = *step}).shape;
}

static bool input_fits(const cutter *limits, const rj_list *step) {
    const rj_list shape = view_fill(limits->seen, *step, REPEATED, 1);
    uint64_t bytes = element_count(&shape) * rj_dtype_size(limits->asked->input.dtype);
    for (int i = 0; i < limits->operands->count; i++) {
        const operand *next = &limits->operands->at[i];
        const grid stored = operand_grid(next, limits->seen);
        const rj_list read = operand_step(&stored, step);
        bytes += element_count(&read) * rj_dtype_size(next->file.header.type.dtype);
    }
    return bytes <= (uint64_t)limits->budget;
}

static bool results_fit(const cutter *limits, const rj_list *step) {
    const rj_inference *result = &limits->asked->result;
    int64_t size = cuts_reduced_axis(limits->seen, step) ? result->output_count * STATE_BYTES : 0;
    for (int i = 0; i < result->output_count; i++)
        size += rj_dtype_size(result->dtypes[i]);
    const rj_list shape = view_fill(limits->seen, *step, REDUCED, 1);
    return element_count(&shape) <= limits->budget / size;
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
    const grid results = view_results(seen);
    const rj_list read = view_fill(seen, *step, REPEATED, 1);
    const rj_list written = view_fill(seen, *step, REDUCED, 1);
    return runs_in(&stored, &read) + operand_reads(limits, file, step) +
           runs_in(&results, &written) * limits->asked->result.output_count;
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
