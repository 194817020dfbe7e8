#include "jit/jit.h"
#include "runtime/fork.h"
#include "runtime/key.h"
#include "shape/dot.h"
#include "shape/error.h"

#include <stdlib.h>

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
    const rj_options defaults = RJ_OPTIONS(.cpu = NULL);
    const rj_origin origin = {op, inputs, input_count, options ? options : &defaults};

    rj_key key;
    rj_gate_enter();
    rj_status status = rj_key_make(op, inputs, input_count, options, &key);
    if (status == RJ_OK && stage == RJ_STAGE_DOT) {
        rj_schedule schedule;
        rj_schedule_make(&key.plan, key.target->tuning, &schedule);
        status = rj_dot_draw(op, inputs, input_count, &schedule, data, size);
    } else if (status == RJ_OK) {
        status = rj_jit_dump(&origin, &key.plan, key.target, stage, data, size);
    }
    rj_gate_leave();
    return status;
}

void rj_free(void *data) {
    free(data);
}
