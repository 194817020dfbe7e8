/* Checks the files of a mask, of weights and of a bias, and finds what a piece needs of them. */
#include "run/operands.h"

static bool check_mask_type(const npy_type *found, problem *why) {
    return found->dtype == RJ_BOOL ||
           fail(why, "it holds %s, but a mask must be bool",
                found->dtype == RJ_BF16 ? "2-byte void data" : npy_type_name(found));
}

static bool check_number_type(const npy_type *found, rj_tensor_role which, rj_dtype stated,
                              problem *why) {
    const char *name = operand_flag(which);
    if (*found->time_type)
        return fail(why, "it holds %s, but %s must be numbers", found->time_type,
                    which == RJ_BIAS ? "a bias" : name);
    if (found->dtype == RJ_BF16 && stated != RJ_BF16)
        return fail(why, "it holds 2-byte void data; if they are bf16, give --%s-dtype bf16", name);
    return !stated || stated == found->dtype ||
           fail(why, "it holds %s, but --%s-dtype is %s", npy_type_name(found), name,
                rj_dtype_name(stated));
}

static bool add_operand(operand_list *operands, const char *path, rj_tensor_role which,
                        rj_dtype stated, problem *why) {
    if (!path)
        return !stated ||
               fail(why, "--%s-dtype needs --%s", operand_flag(which), operand_flag(which));
    operand *added = &operands->at[operands->count++];
    added->role = which;
    TRY(source_file_open(&added->file, path, why));
    const npy_type *type = &added->file.header.type;
    return (which == RJ_MASK ? check_mask_type(type, why)
                             : check_number_type(type, which, stated, why)) ||
           fail_in(why, "%s", path);
}

bool operands_open(operand_list *operands, const operand_flags *typed, problem *why) {
    operands->count = 0;
    return add_operand(operands, typed->mask, RJ_MASK, RJ_DTYPE_UNSET, why) &&
           add_operand(operands, typed->weights, RJ_WEIGHTS, typed->weights_dtype, why) &&
           add_operand(operands, typed->bias, RJ_BIAS, typed->bias_dtype, why);
}

/* A plain sum takes any mask or weights that broadcast, and a plain layer norm any such bias. So a
 * refusal is about this file alone. */
static bool check_shape(const operand *checked, const array_flags *data, problem *why) {
    const npy_header *header = &checked->file.header;
    const rj_tensor inputs[] = {
        RJ_TENSOR(.dtype = data->dtype, .shape = data->shape),
        RJ_TENSOR(.dtype = header->type.dtype, .shape = header->shape, .role = checked->role),
    };
    const rj_op plain = checked->role == RJ_BIAS ? RJ_OP(.kind = RJ_LAYER_NORM, .axes = RJ_EMPTY)
                                                 : RJ_OP(.stats = RJ_STATS(RJ_SUM));
    return succeeded(rj_infer(&plain, inputs, COUNT_OF(inputs), &RJ_INFERENCE()), why);
}

bool operands_describe(const operand_list *operands, input_flags *inputs, problem *why) {
    for (const operand *next = operands->at; next < operands->at + operands->count; next++) {
        TRY(check_shape(next, &inputs->data, why) || fail_in(why, "%s", next->file.path));
        *(next->role == RJ_MASK   ? &inputs->mask
          : next->role == RJ_BIAS ? &inputs->bias
                                  : &inputs->weights) =
            (array_flags){.dtype = next->file.header.type.dtype, .shape = next->file.header.shape};
    }
    return true;
}

grid operand_grid(const operand *of, const view *seen) {
    const npy_header *header = &of->file.header;
    grid stored = {seen->shape, header->fortran_order ? seen->fortran_order : seen->c_order};
    const int lacking = stored.shape.count - header->shape.count;
    for (int axis = 0; axis < stored.shape.count; axis++)
        stored.shape.at[axis] = axis < lacking ? 1 : header->shape.at[axis - lacking];
    return stored;
}

box operand_box(const grid *stored, const box *piece) {
    box needed = *piece;
    for (int axis = 0; axis < stored->shape.count; axis++) {
        if (stored->shape.at[axis] == 1) {
            needed.start.at[axis] = 0;
            needed.shape.at[axis] = 1;
        }
    }
    return needed;
}
