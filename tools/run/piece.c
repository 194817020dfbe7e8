/* Reads boxes of the inputs' files, and describes them as they lie. */
#include "run/piece.h"

#include "common/element.h"
#include "common/layout.h"

static bool load_box(loaded_piece *loaded, int input, const source_file *file, const grid *stored,
                     const box *part, problem *why) {
    rj_tensor *tensor = &loaded->tensors[input];
    mapping *memory = &loaded->memory[input];
    *tensor = RJ_TENSOR(.dtype = file->header.type.dtype, .shape = part->shape,
                        .byte_swapped = file->header.swapped);
    TRY(slice_strides(&part->shape, &stored->order, NULL, &tensor->strides, why));
    TRY(reserve_memory(element_count(&part->shape) * rj_dtype_size(tensor->dtype), memory, why));
    loaded->data[input] = memory->data;
    loaded->held[input] = *part;
    return source_read(file, stored, part, memory->data, why);
}

/* A copy's kernel cannot swap as it reads. */
static void swap_to_native(loaded_piece *loaded) {
    rj_tensor *tensor = loaded->tensors;
    if (tensor->byte_swapped)
        swap_bytes(tensor->dtype, loaded->memory->data, element_count(&tensor->shape));
    tensor->byte_swapped = false;
}

bool load_data(loaded_piece *loaded, const view *seen, const source_file *file, const grid *share,
               const box *piece, problem *why) {
    const grid stored = {view_fill(seen, share->shape, REPEATED, 1), share->order};
    const box part = view_project(seen, piece, REPEATED);
    TRY(load_box(loaded, 0, file, &stored, &part, why));
    if (seen->op.kind == RJ_BROADCAST)
        swap_to_native(loaded);
    return true;
}

/* The files may differ in their orders of axes and of bytes, so each one's share is copied. */
bool load_joined(loaded_piece *loaded, const view *seen, const source *input, const rj_list *order,
                 const box *piece, rj_context *context, problem *why) {
    const int axis = input->joined_axis;
    const size_t size = rj_dtype_size(input->type.dtype);
    rj_tensor whole = RJ_TENSOR(.dtype = input->type.dtype, .shape = piece->shape);
    TRY(slice_strides(&piece->shape, order, NULL, &whole.strides, why));
    TRY(reserve_memory(element_count(&piece->shape) * size, &loaded->joined, why));
    for (const source_file *file = input->files; file < input->files + input->file_count; file++) {
        const npy_header *header = &file->header;
        const grid stored = {header->shape,
                             header->fortran_order ? seen->fortran_order : seen->c_order};
        box part = *piece;
        part.shape.at[axis] = header->shape.at[axis];
        if (element_count(&part.shape) == 0)
            continue;
        TRY(load_box(loaded, 0, file, &stored, &part, why));
        swap_to_native(loaded);
        void *to = (char *)loaded->joined.data + file->start * whole.strides.at[axis] * size;
        TRY(succeeded(rj_run(context, &RJ_OP(.kind = RJ_BROADCAST, .shape = part.shape),
                             loaded->tensors, loaded->data, 1, &to, 1,
                             &RJ_OPTIONS(.out_strides = whole.strides), NULL),
                      why));
    }
    loaded->tensors[0] = whole;
    loaded->data[0] = loaded->joined.data;
    return true;
}

static bool same_box(const box *a, const box *b) {
    for (int axis = 0; axis < a->shape.count; axis++)
        if (a->start.at[axis] != b->start.at[axis] || a->shape.at[axis] != b->shape.at[axis])
            return false;
    return true;
}

bool load_operands(loaded_piece *loaded, const view *seen, const operand_list *operands,
                   const box *piece, problem *why) {
    for (int input = 1; input <= operands->count; input++) {
        const operand *next = &operands->at[input - 1];
        const grid stored = operand_grid(next, seen);
        const box part = operand_box(&stored, piece);
        if (loaded->data[input] && same_box(&part, &loaded->held[input]))
            continue;
        TRY(load_box(loaded, input, &next->file, &stored, &part, why));
        loaded->tensors[input].role = next->role;
    }
    return true;
}

void unload_piece(loaded_piece *loaded) {
    for (int i = 0; i < MAX_INPUTS; i++)
        unmap(&loaded->memory[i]);
    unmap(&loaded->joined);
}
