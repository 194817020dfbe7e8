/* Compiles a plan to run here: the pipeline makes an image, which any process can then load. */
#include "jit/entries/pieces.h"
#include "jit/jit.h"
#include "jit/load/object.h"
#include "jit/load/perf_map.h"
#include "jit/pipeline.h"
#include "shape/base/error.h"

#include <stdlib.h>
#include <string.h>

enum { NO_ENTRY = -1 };

/* An image is this, and then the object. */
typedef struct {
    rj_pieces pieces; /* with no entries */
    int64_t max_threads;
    int64_t offsets[RJ_ENTRY_END]; /* in the linked code, or NO_ENTRY */
} image_head;

/* `entry` may be NULL. */
static int64_t offset_of(const char *object, ir_value entry) {
    for (rj_object_function function = {0}; entry && rj_object_next_function(object, &function);)
        if (strcmp(function.name, LLVMGetValueName2(entry, &(size_t){0})) == 0)
            return (int64_t)function.offset;
    return NO_ENTRY;
}

static rj_status make_image(const rj_pipeline *p, rj_image *image) {
    image_head head = {0};
    if (!p->plan->is_flexible) {
        head.pieces = rj_pieces_of(&p->schedule);
        head.max_threads = p->schedule.max_threads;
    }
    for (int i = 0; i < RJ_ENTRY_END; i++)
        head.offsets[i] = offset_of(LLVMGetBufferStart(p->output), p->entries.at[i]);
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

void rj_jit_name(const rj_plan *plan, const rj_target *target, rj_code *code) {
    const rj_form form = rj_form_of(plan, target->tuning);
    code->form = rj_forms[form].name;
    rj_name_kernel(plan, form, target, code->name);
}

rj_status rj_jit_load(const rj_plan *plan, const rj_target *target, const rj_image *image,
                      bool writes_perf_map, rj_code *code) {
    image_head head;
    memcpy(&head, image->bytes, sizeof head);
    const char *object = image->bytes + sizeof head;
    *code = (rj_code){.pieces = head.pieces,
                      .max_threads = head.max_threads,
                      .object_size = image->size - sizeof head};
    rj_jit_name(plan, target, code);
    RJ_TRY(rj_pages_load(object, &code->pages));
    if (writes_perf_map)
        rj_perf_map_add(object, code->pages.start);

#define TAKE(pointer, entry)                                          \
    (pointer) = (__typeof__(pointer))(head.offsets[entry] == NO_ENTRY \
                                          ? 0                         \
                                          : (uintptr_t)(code->pages.start + head.offsets[entry]))
    if (plan->is_flexible)
        TAKE(code->flexible_function, RJ_ENTRY_FUNCTION);
    else
        TAKE(code->function, RJ_ENTRY_FUNCTION);
    TAKE(code->measure, RJ_ENTRY_MEASURE);
    TAKE(code->pieces.run_units, RJ_ENTRY_UNITS);
    TAKE(code->pieces.run_chunk, RJ_ENTRY_CHUNK);
    TAKE(code->pieces.merge, RJ_ENTRY_MERGE);
    TAKE(code->pieces.finish, RJ_ENTRY_FINISH);
    TAKE(code->pieces.is_settled, RJ_ENTRY_SETTLED);
    TAKE(code->pieces.write, RJ_ENTRY_WRITE);
    TAKE(code->pieces.scan, RJ_ENTRY_SCAN);
    return RJ_OK;
}
