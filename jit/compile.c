/* Compiles a plan to run here: the pipeline makes an object, and the linker maps it. */
#include "jit/jit.h"
#include "jit/llvm/object.h"
#include "jit/pipeline.h"
#include "shape/base/error.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUFFIX_SIZE = 16, SYMBOL_SIZE = RJ_NAME_SIZE + sizeof RJ_BLANK_NUMBER + SUFFIX_SIZE };

/* An image is this, and then the object. */
typedef struct {
    rj_pieces pieces; /* with no entries */
    int64_t max_threads;
    char suffixes[RJ_ENTRY_END][SUFFIX_SIZE]; /* empty for the function, and for an absent entry */
} image_head;

/* What the runtime must know of the schedule, to share the work among threads. */
static void describe_work(const rj_schedule *schedule, image_head *head) {
    head->pieces.units = schedule->units;
    head->pieces.chunks = schedule->chunks;
    head->max_threads = schedule->max_threads;
    head->pieces.cycles = schedule->cycles;
    if (schedule->chunks > 1) {
        head->pieces.state_size = schedule->reduce.strip_state_bytes;
        head->pieces.state_cells = rj_strip_cells(&schedule->reduce);
    }
}

static rj_status make_image(const rj_pipeline *p, rj_image *image) {
    image_head head = {0};
    if (!p->plan->is_flexible)
        describe_work(&p->schedule, &head);
    const size_t stem = strlen(p->name) + strlen(RJ_BLANK_NUMBER);
    for (int i = 0; i < RJ_ENTRY_END; i++)
        if (p->entries.at[i])
            (void)snprintf(head.suffixes[i], SUFFIX_SIZE, "%s",
                           LLVMGetValueName2(p->entries.at[i], &(size_t){0}) + stem);
    image->size = sizeof head + LLVMGetBufferSize(p->output);
    image->bytes = malloc(image->size);
    if (!image->bytes)
        return rj_fail(RJ_ERROR_MEMORY, "no memory for a kernel's object");
    memcpy(image->bytes, &head, sizeof head);
    memcpy(image->bytes + sizeof head, LLVMGetBufferStart(p->output), image->size - sizeof head);
    return RJ_OK;
}

rj_status rj_jit_compile(const rj_plan *plan, const rj_target *target,
                         const rj_tuning *model_tuning, rj_image *image) {
    rj_pipeline p = {
        .plan = plan, .target = target, .model_tuning = model_tuning, .purpose = RJ_TO_RUN};
    rj_status status = rj_pipeline_run(&p, RJ_STAGE_OBJECT);
    if (status == RJ_OK)
        status = make_image(&p, image);
    rj_pipeline_end(&p);
    return status;
}

/* A kernel may be linked again while its evicted self is held, so each link numbers the symbols. */
static void number_symbols(char *object, size_t size, const char *name, uint64_t number) {
    char blank[SYMBOL_SIZE];
    char numbered[SYMBOL_SIZE];
    const size_t length = (size_t)snprintf(blank, sizeof blank, "%s" RJ_BLANK_NUMBER, name);
    (void)snprintf(numbered, sizeof numbered, "%s.%016" PRIx64, name, number);
    for (char *at = object; (at = memmem(at, size - (size_t)(at - object), blank, length));)
        at = mempcpy(at, numbered, length);
}

static rj_status link_object(rj_linker *linker, const image_head *head, char *object,
                             uintptr_t addresses[RJ_ENTRY_END], rj_code *code) {
    static atomic_uint_least64_t next_number;
    const uint64_t number = atomic_fetch_add(&next_number, 1);
    number_symbols(object, code->object_size, code->name, number);
    char names[RJ_ENTRY_END][SYMBOL_SIZE];
    rj_symbol wanted[RJ_MAX_SYMBOLS] = {0};
    for (int i = 0; i < RJ_ENTRY_END; i++) {
        (void)snprintf(names[i], SYMBOL_SIZE, "%s.%016" PRIx64 "%.*s", code->name, number,
                       SUFFIX_SIZE - 1, head->suffixes[i]);
        if (i == RJ_ENTRY_FUNCTION || head->suffixes[i][0])
            wanted[i].name = names[i];
    }
    RJ_TRY(rj_link(linker, object, code->object_size, wanted, &code->tracker));
    for (int i = 0; i < RJ_ENTRY_END; i++)
        addresses[i] = wanted[i].address;
    return RJ_OK;
}

void rj_jit_name(const rj_plan *plan, const rj_target *target, rj_code *code) {
    const rj_form form = rj_form_of(plan, target->tuning);
    code->form = rj_forms[form].name;
    rj_name_kernel(plan, form, target, code->name);
}

rj_status rj_jit_link(rj_linker *linker, const rj_plan *plan, const rj_target *target,
                      rj_image *image, rj_code *code) {
    image_head head;
    memcpy(&head, image->bytes, sizeof head);
    char *object = image->bytes + sizeof head;
    *code = (rj_code){.pieces = head.pieces,
                      .max_threads = head.max_threads,
                      .object_size = image->size - sizeof head,
                      .mapped_size = rj_object_mapped_size(object)};
    rj_jit_name(plan, target, code);
    uintptr_t addresses[RJ_ENTRY_END];
    RJ_TRY(link_object(linker, &head, object, addresses, code));

#define TAKE(pointer, entry) (pointer) = (__typeof__(pointer))addresses[entry]
    if (plan->is_flexible)
        TAKE(code->flexible_function, RJ_ENTRY_FUNCTION);
    else
        TAKE(code->function, RJ_ENTRY_FUNCTION);
    TAKE(code->measure, RJ_ENTRY_MEASURE);
    TAKE(code->pieces.run_units, RJ_ENTRY_UNITS);
    TAKE(code->pieces.run_chunk, RJ_ENTRY_CHUNK);
    TAKE(code->pieces.merge, RJ_ENTRY_MERGE);
    TAKE(code->pieces.finish, RJ_ENTRY_FINISH);
    return RJ_OK;
}

void rj_jit_free(rj_linker *linker, rj_code *code) {
    rj_unlink(linker, code->tracker);
    *code = (rj_code){0};
}
