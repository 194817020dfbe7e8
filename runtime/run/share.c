/* Deals a kernel's pieces out to threads, and merges the states of its chunks. */
#include "runtime/run/share.h"

#include "jit/entries/pieces.h"
#include "runtime/process/float_mode.h"
#include "runtime/process/stack.h"
#include "runtime/process/threads.h"
#include "shape/base/arith.h"
#include "shape/base/error.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A piece is a unit, or a chunk of one; jit/entries/call.h defines those. A share is a range of
 * pieces for one thread. 2 units of 5 chunks are 10 pieces, and 3 threads get pieces 0-3, 4-6 and
 * 7-9. */
typedef struct {
    const rj_code *code;
    const rj_operands *operands;
    const rj_run_options *options;
    const rj_pieces *pieces;
    const rj_call *call; /* NULL for an exact kernel */
    int64_t chunks;      /* of each unit that count as pieces; 1 if threads take whole units */
    int64_t shares;
    rj_float_mode mode;    /* the caller's */
    unsigned char *states; /* one for each piece, if they are chunks */
    bool are_merged;
    _Atomic int64_t *next;  /* in a search, the first piece that nobody has taken */
    rj_workspace workspace; /* of a selection: the first share's, which the others' follow */
} job;

size_t rj_scratch_size(const rj_code *code) {
    return code->measure ? RJ_SCRATCH_FOR_ANY_SHAPE
                         : rj_scratch_for(&code->pieces, code->max_threads);
}

static int64_t first_piece(const job *work, int64_t share) {
    const int64_t pieces = work->pieces->units * work->chunks;
    return share * (pieces / work->shares) + rj_min(share, pieces % work->shares);
}

static void *state_of(const job *work, int64_t piece) {
    return work->states + piece * work->pieces->state_size;
}

static void run_share_of_units(const job *work, int64_t share) {
    work->pieces->run_units(work->operands->inputs, work->operands->outputs,
                            first_piece(work, share), first_piece(work, share + 1), work->call);
}

static void scan_share_of_units(const job *work, int64_t share) {
    rj_workspace own = work->workspace;
    own.start = (char *)own.start + share * own.bytes;
    work->pieces->scan(work->operands->inputs, work->operands->outputs, first_piece(work, share),
                       first_piece(work, share + 1), &own, work->call);
}

static void run_share_of_chunks(const job *work, int64_t share) {
    const int64_t chunks = work->chunks;
    const int64_t end = first_piece(work, share + 1);
    for (int64_t piece = first_piece(work, share); piece < end; piece++)
        work->pieces->run_chunk(work->operands->inputs, state_of(work, piece), piece / chunks,
                                piece % chunks, work->call);
}

/* The same share of a normalisation's second walk. Each unit's first state is the merged one. */
static void write_share_of_chunks(const job *work, int64_t share) {
    const int64_t chunks = work->chunks;
    const int64_t begin = first_piece(work, share);
    const int64_t end = first_piece(work, share + 1);
    for (int64_t first = begin - begin % chunks; first < end; first += chunks)
        work->pieces->write(work->operands->inputs, work->operands->outputs, state_of(work, first),
                            first / chunks, rj_max(begin - first, 0), rj_min(end - first, chunks),
                            work->call);
}

/* Searches */

/* `piece` has a state of its own, or that of all chunks up to it. */
static bool is_settled(const job *work, int64_t piece) {
    int64_t answer = false;
    if (work->pieces->is_settled)
        work->pieces->is_settled(state_of(work, piece), &answer, piece / work->chunks, work->call);
    return answer;
}

static bool has_pieces_left(const job *work) {
    return *work->next < work->pieces->units * work->chunks;
}

/* Runs the next piece. If that settles its unit, gives true, and skips the unit's other pieces. */
static bool search_next_piece(const job *work) {
    const int64_t piece = atomic_fetch_add(work->next, 1);
    const int64_t unit = piece / work->chunks;
    if (unit >= work->pieces->units)
        return false;
    work->pieces->run_chunk(work->operands->inputs, state_of(work, piece), unit,
                            piece % work->chunks, work->call);
    if (!is_settled(work, piece))
        return false;
    const int64_t end = (unit + 1) * work->chunks;
    for (int64_t next = *work->next; next < end;)
        if (atomic_compare_exchange_weak(work->next, &next, end))
            break;
    return true;
}

/* Shares */

/* A worker has the floating-point mode that it started with, so each task borrows the caller's. */
static void run_share(void *argument, int64_t share) {
    const job *work = argument;
    const rj_float_mode own = rj_float_mode_swap(work->mode);
    if (work->workspace.start)
        scan_share_of_units(work, share);
    else if (work->chunks == 1)
        run_share_of_units(work, share);
    else if (work->are_merged)
        write_share_of_chunks(work, share);
    else if (!work->pieces->is_settled)
        run_share_of_chunks(work, share);
    else
        while (has_pieces_left(work))
            search_next_piece(work);
    rj_float_mode_swap(own);
}

static void merge_and_finish(const job *work) {
    const rj_pieces *pieces = work->pieces;
    for (int64_t unit = 0; unit < pieces->units; unit++) {
        const int64_t first = unit * pieces->chunks;
        for (int64_t chunk = 1; chunk < pieces->chunks && !is_settled(work, first); chunk++)
            pieces->merge(state_of(work, first), state_of(work, first + chunk),
                          pieces->state_cells);
        if (pieces->finish)
            pieces->finish(state_of(work, first), work->operands->outputs, unit, work->call);
    }
}

static rj_parallel_for parallel_for_of(const rj_run_options *options) {
    return options->parallel_for ? options->parallel_for : rj_default_parallel_for;
}

static void run_shares(job *work) {
    work->mode = rj_float_mode_get();
    parallel_for_of(work->options)(work->options->user, work->shares, run_share, work);
}

/* `size` has room to align it. The caller frees `*allocated`. */
static unsigned char *find_scratch(const rj_run_options *options, size_t size, void **allocated) {
    const bool is_given = options->scratch && options->scratch_size >= size;
    *allocated = is_given ? NULL : malloc(size);
    unsigned char *scratch = is_given ? options->scratch : *allocated;
    if (!scratch) {
        rj_fail(RJ_ERROR_MEMORY, "no memory for %zu bytes of scratch", size);
        return NULL;
    }
    return scratch + -(uintptr_t)scratch % RJ_STATE_ALIGNMENT;
}

static rj_status run_in_chunks(job *work) {
    void *allocated;
    work->states = find_scratch(work->options, rj_scratch_for_states(work->pieces), &allocated);
    if (!work->states)
        return RJ_ERROR_MEMORY;
    _Atomic int64_t next = 0;
    work->next = &next;
    /* No thread is woken while a unit's first chunk is enough. */
    for (bool is_enough = work->pieces->is_settled; is_enough;)
        is_enough = search_next_piece(work);
    if (has_pieces_left(work))
        run_shares(work);
    work->next = NULL;
    merge_and_finish(work);
    work->are_merged = true;
    if (work->pieces->write)
        run_shares(work);
    free(allocated);
    return RJ_OK;
}

static bool has_few_units(const rj_pieces *pieces, int64_t threads) {
    return pieces->units < RJ_UNITS_PER_THREAD * threads;
}

/* Threads take units, each in a part of the scratch. If the units are few and long, the kernel has
 * all of the scratch, and calls on the threads for each pass. */
static rj_status run_in_workspace(job *work, int64_t threads) {
    const rj_pieces *pieces = work->pieces;
    threads = rj_min(threads, RJ_MAX_CHUNKS);
    const bool shares_passes =
        has_few_units(pieces, threads) && pieces->chunks >= rj_min(threads, pieces->units + 1);
    work->chunks = 1;
    work->shares = shares_passes ? 1 : rj_min(threads, pieces->units);
    const int64_t bytes =
        rj_min(pieces->workspace_size + RJ_LINE_BYTES, RJ_MAX_SCRATCH_BYTES / work->shares) &
        -RJ_LINE_BYTES;
    void *allocated;
    work->workspace = (rj_workspace){
        find_scratch(work->options, (size_t)(bytes * work->shares) + RJ_STATE_ALIGNMENT - 1,
                     &allocated),
        bytes, shares_passes ? rj_min(threads, pieces->chunks) : 1, parallel_for_of(work->options),
        work->options->user};
    if (!work->workspace.start)
        return RJ_ERROR_MEMORY;
    if (work->shares > 1)
        run_shares(work);
    else
        scan_share_of_units(work, 0);
    free(allocated);
    return RJ_OK;
}

static rj_status run_on_threads(job *work, int64_t threads) {
    work->shares = rj_min(threads, work->pieces->units * work->chunks);
    if (work->chunks > 1)
        return run_in_chunks(work);
    run_shares(work);
    return RJ_OK;
}

static int64_t thread_count(const job *work, int64_t worthwhile) {
    const rj_run_options *options = work->options;
    if (worthwhile <= 1 || (!options->parallel_for && rj_workers_are_late(work->pieces->cycles)))
        return 1;
    return rj_min(options->threads ? options->threads : rj_default_threads(), worthwhile);
}

static rj_status run_exact(void *argument) {
    job *work = argument;
    work->pieces = &work->code->pieces;
    work->chunks = work->pieces->chunks;
    const int64_t threads = thread_count(work, work->code->max_threads);
    if (rj_wants_workspace(work->pieces))
        return run_in_workspace(work, threads);
    if (threads > 1)
        return run_on_threads(work, threads);
    work->code->function(work->operands->inputs, work->operands->outputs);
    return RJ_OK;
}

/* A unit merges its own chunks in the same order, so threads need share those only if the units are
 * too few to come out even. */
static bool shares_chunks(const rj_pieces *pieces, int64_t threads) {
    return pieces->chunks > 1 && has_few_units(pieces, threads) &&
           pieces->units * pieces->chunks * pieces->state_size <= RJ_MAX_SCRATCH_BYTES;
}

static rj_status run_flexible(void *argument) {
    job work = *(job *)argument;
    const rj_operands *operands = work.operands;
    rj_call call;
    call.most_streams = operands->most_streams;
    call.bypass_bytes = operands->bypass_bytes;
    call.parameter = operands->parameter;
    call.quantiles = operands->quantiles ? operands->quantiles->at : NULL;
    call.quantile_count = operands->quantiles ? operands->quantiles->count : 0;
    call.pieces.workspace_size = 0;
    work.call = &call;
    work.pieces = &call.pieces;
    work.code->measure(operands->shape, operands->strides, 1, &call);
    if (call.pieces.units == 0)
        return RJ_OK;
    int64_t threads = thread_count(&work, (int64_t)call.pieces.cycles / RJ_CYCLES_PER_THREAD);
    if (rj_wants_workspace(&call.pieces))
        return run_in_workspace(&work, threads);
    if (threads > 1)
        work.code->measure(operands->shape, operands->strides, RJ_PIECES_PER_THREAD * threads,
                           &call);
    work.chunks = shares_chunks(&call.pieces, threads) ? call.pieces.chunks : 1;
    if (threads > 1 && call.pieces.units * work.chunks > 1)
        return run_on_threads(&work, threads);
    call.pieces.run_units(operands->inputs, operands->outputs, 0, call.pieces.units, &call);
    return RJ_OK;
}

/* A kernel takes up to 64 KiB of stack, and OpenMP a little more. A caller that brings its own
 * scratch or threads expects no allocation behind its back, and so provides the stack too. */
bool rj_run_needs_spare_stack(const rj_run_options *options) {
    enum { RUN_STACK = 80 << 10 };
    return (!options || (!options->scratch && !options->parallel_for)) &&
           rj_stack_left(RUN_STACK) < RUN_STACK;
}

rj_status rj_run_shared(const rj_code *code, const rj_operands *operands,
                        const rj_run_options *options) {
    job work = {.code = code, .operands = operands, .options = options};
    const rj_errand run = code->measure ? run_flexible : run_exact;
    return rj_run_needs_spare_stack(options) ? rj_on_spare_stack(run, &work) : run(&work);
}
