/* Gives one stage of a compile as text or bytes, without a context or a cache. */
#include "jit/jit.h"
#include "runtime/code/key.h"
#include "runtime/process/fork.h"
#include "runtime/process/shelter.h"
#include "shape/base/sized.h"
#include "shape/schedule/dot.h"
#include "shape/schedule/variants.h"

#include <stdlib.h>

typedef struct {
    rj_origin origin;
    rj_stage stage;
    char **data;
    size_t *size;
} dump_request;

static rj_status dump(void *argument) {
    const dump_request *request = argument;
    const rj_origin *origin = &request->origin;
    rj_key key;
    RJ_TRY(rj_key_make(origin->op, origin->inputs, origin->input_count, origin->options, &key));
    if (request->stage != RJ_STAGE_DOT)
        return rj_jit_dump(origin, &key.plan, key.target, request->stage, request->data,
                           request->size);
    rj_schedule schedule;
    rj_variants variants;
    if (key.plan.is_flexible) {
        rj_variants_begin(&key.plan, key.target->tuning, &variants);
        rj_variants_next(&variants, &schedule);
    } else {
        rj_schedule_make(&key.plan, key.target->tuning, &schedule);
        RJ_TRY(rj_check_candidate(&schedule));
    }
    return rj_dot_draw(origin->op, origin->inputs, origin->input_count, &key.plan, &schedule,
                       request->data, request->size);
}

rj_status rj_dump(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                  const rj_options *options, rj_stage stage, char **data, size_t *size) {
    size_t unwanted_size;
    if (!size)
        size = &unwanted_size;
    *size = 0;
    if (!data)
        return rj_fail(RJ_ERROR_ARGUMENT, "data is NULL");
    *data = NULL;
    if ((unsigned)stage > RJ_STAGE_HEADER)
        return rj_fail(RJ_ERROR_ARGUMENT, "stage is %d, which is no rj_stage", (int)stage);
    static const rj_options defaults = {.size = sizeof defaults};
    if (!options)
        options = &defaults;
    RJ_TAKE_IN(op);
    RJ_TAKE_INPUTS_IN(inputs, input_count);
    RJ_TAKE_IN(options);
    dump_request request = {{op, inputs, input_count, options}, stage, data, size};

    rj_gate_enter();
    const rj_status status = rj_shelter(dump, &request);
    rj_gate_leave();
    return status;
}

void rj_free(void *data) {
    free(data);
}
