/* Checks that a request can be compiled as it stands, and makes its nest. */
#include "shape/plan/exact.h"

#include "shape/base/error.h"
#include "shape/base/list.h"
#include "shape/infer/infer.h"
#include "shape/plan/nest.h"

#include <inttypes.h>

static rj_status check_limit(const char *side, const rj_list *shape, int64_t elements) {
    if (elements <= RJ_MAX_ELEMENTS)
        return RJ_OK;
    return rj_fail(RJ_ERROR_LIMIT,
                   "the %s's shape %s has %" PRId64
                   " elements, beyond a kernel's limit of %" PRId64,
                   side, rj_list_show(shape).text, elements, RJ_MAX_ELEMENTS);
}

rj_status rj_check_out_strides(const rj_request *request, const rj_list *strides) {
    static const char name[] = "out_strides";
    if (!strides)
        return RJ_OK;
    RJ_TRY(rj_list_check(name, strides));
    if (!strides->set)
        return RJ_OK;
    const rj_list *shape = rj_result_shape(request);
    const int64_t elements = rj_result_elements(request);
    RJ_TRY(rj_check_strides(name, strides, shape, elements, request->out_bytes));
    return elements > 0 ? rj_check_disjoint(name, strides, shape) : RJ_OK;
}

/* The first shape that has an unknown extent, or NULL. */
static const rj_list *open_shape(const rj_request *request) {
    if (request->in_elements == RJ_UNKNOWN)
        return &request->input->shape;
    RJ_EACH_SIDE(side, &request->recipe)
        for (int a = 0; a < request->sides[side]->shape.count; a++)
            if (request->sides[side]->shape.at[a] == RJ_UNKNOWN)
                return &request->sides[side]->shape;
    return request->outputs == RJ_UNKNOWN ? &request->shape : NULL;
}

static rj_status make(rj_edition edition, const rj_op *op, const rj_tensor *inputs,
                      size_t input_count, const rj_list *out_strides, const int64_t *index_strides,
                      rj_plan *plan) {
    rj_request request;
    RJ_TRY(rj_request_make(edition, op, inputs, input_count, &request));
    const rj_list *open = open_shape(&request);
    if (open)
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "shape %s has an unknown extent, but compiling needs them all, unless the "
                       "kernel is to be flexible (%s dialect)",
                       rj_list_show(open).text, request.dialect->name);
    RJ_TRY(check_limit("input", &request.input->shape, request.in_elements));
    RJ_TRY(check_limit("output", &request.shape, request.outputs));
    RJ_TRY(rj_check_out_strides(&request, out_strides));
    rj_make_nest(&request, out_strides, index_strides, NULL, plan);
    return RJ_OK;
}

rj_status rj_plan_make(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                       const rj_list *out_strides, rj_plan *plan) {
    return make(RJ_EDITION_LATEST, op, inputs, input_count, out_strides, NULL, plan);
}

rj_status rj_plan_make_part(rj_edition edition, const rj_op *op, const rj_tensor *parts,
                            size_t input_count, const int64_t *index_strides, rj_plan *plan) {
    return make(edition, op, parts, input_count, NULL, index_strides, plan);
}
