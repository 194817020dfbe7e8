/* Writes the C header of an exported kernel: its declaration, and a comment that states the
 * request. */
#include "jit/export/header.h"

#include "jit/llvm/host.h"
#include "shape/base/error.h"
#include "shape/base/sized.h"
#include "shape/base/strides.h"
#include "shape/infer/infer.h"
#include "shape/infer/inputs.h"
#include "shape/infer/kind.h"
#include "shape/op/output.h"
#include "shape/op/text.h"

#include <string.h>

#define HEADING " * %-10s "

enum { LINE_WIDTH = 100, HEADING_WIDTH = 14 };

/* U+202A to U+202E and U+2066 to U+2069 reorder the text around them, so compilers warn. */
static bool turns_direction(const unsigned char *at) {
    return at[0] == 0xe2 && ((at[1] == 0x80 && at[2] >= 0xaa && at[2] <= 0xae) ||
                             (at[1] == 0x81 && at[2] >= 0xa6 && at[2] <= 0xa9));
}

/* The bytes at `at` that must not stand in a comment as they are. */
static int unsafe_length(const char *at) {
    if (turns_direction((const unsigned char *)at))
        return 3;
    return strncmp(at, "*/", 2) == 0 || strncmp(at, "/*", 2) == 0 || strncmp(at, "??", 2) == 0;
}

/* Only a label has such bytes, and there op text reads the escapes back. */
static void print_op(const char *at, FILE *out) {
    fprintf(out, HEADING, "op");
    while (*at) {
        int unsafe = unsafe_length(at);
        if (!unsafe)
            fputc(*at++, out);
        while (unsafe--)
            fprintf(out, "\\x%02x", (unsigned char)*at++);
    }
    fputc('\n', out);
}

static void print_host_features(FILE *out) {
    int column = fprintf(out, HEADING "it needs the features of the host that made it:", "");
    for (const char *at = rj_host_get()->features; (at = strchr(at, '+'));) {
        const int length = (int)strcspn(++at, ",");
        if (column + 1 + length > LINE_WIDTH)
            column = fprintf(out, "\n%-*s", HEADING_WIDTH - 1, " *") - 1;
        column += fprintf(out, " %.*s", length, at);
    }
    fputc('\n', out);
}

static void print_cpu(const rj_target *target, FILE *out) {
    fprintf(out, HEADING "%s%s (%s ELF)\n", "cpu", target->is_host ? "native, " : "", target->name,
            target->tuning->arch == RJ_ARCH_ARM ? "AArch64" : "x86-64");
    if (target->is_host)
        print_host_features(out);
}

static void print_array(const char *heading, rj_dtype dtype, const rj_list *shape,
                        const rj_list *given_strides, FILE *out) {
    rj_list strides = *given_strides;
    if (!strides.set) {
        strides.count = shape->count;
        rj_dense_strides(shape, NULL, strides.at);
    }
    bool follow_from_call = false;
    for (int a = 1; !given_strides->set && a < shape->count; a++)
        follow_from_call |= shape->at[a] == RJ_UNKNOWN;
    fprintf(out, HEADING "%s, shape ", heading, rj_dtype_name(dtype));
    rj_list_print(shape, out);
    fputs(follow_from_call ? ", dense in C order" : ", strides ", out);
    if (!follow_from_call)
        rj_list_print(&strides, out);
}

static void print_input(const rj_tensor *input, int index, FILE *out) {
    char heading[32];
    (void)snprintf(heading, sizeof heading, "inputs[%d]", index);
    print_array(heading, input->dtype, &input->shape, &input->strides, out);
    if (input->strides_in_bytes && input->strides.set)
        fputs(" in bytes", out);
    if (input->byte_swapped)
        fputs(", big-endian", out);
    if (input->role)
        fprintf(out, ": %s", rj_operand_name((rj_operand)(input->role - RJ_MASK)));
    fputc('\n', out);
}

static void print_operands(const rj_origin *origin, const rj_request *request,
                           const rj_inference *result, FILE *out) {
    const rj_op *op = origin->op;
    if (request->list == &request->constant) {
        fprintf(out, HEADING, rj_attribute_rows[rj_kind_rows[op->kind].list].name);
        rj_list_print(request->list, out);
        fputc('\n', out);
    }
    for (size_t i = 0, index = 0; i < origin->input_count; i++)
        if (i == 0 || origin->inputs[i].role != RJ_BY_POSITION)
            print_input(&origin->inputs[i], (int)index++, out);
    for (int i = 0; i < result->output_count; i++) {
        char heading[32];
        (void)snprintf(heading, sizeof heading, "outputs[%d]", i);
        if (i > 0 && request->recipe.norm)
            print_array(heading, result->dtypes[i], &result->stats_shape, &(rj_list){0}, out);
        else
            print_array(heading, result->dtypes[i], &result->shape, &origin->options->out_strides,
                        out);
        const rj_output_text name = rj_output_name(op, i);
        if (*name.text)
            fprintf(out, ": %s", name.text);
        fputc('\n', out);
    }
}

/* Leaves the list of parameters open. */
static void print_function(const char *symbol, bool is_flexible, FILE *out) {
    fputs("#ifdef __cplusplus\nextern \"C\"\n#endif\n", out);
    fprintf(out, "void %s(const void *const *inputs, void *const *outputs%s", symbol,
            is_flexible ? ",\n    const int64_t *shape, const int64_t *strides" : "");
}

static void print_parallel(const char *symbol, bool is_flexible, size_t scratch_size, FILE *out) {
    fprintf(
        out,
        "/* The same work and bits, on up to `threads` of the caller's threads. parallel_for must call\n"
        " * task(work, i) once for each i from 0 to below `count`, and return after the last. A task takes\n"
        " * up to 64 KiB of stack. Small work stays on the calling thread. `scratch` has the size below,\n"
        " * and any alignment. Calls that run at once each need their own. If the size is 0, it may be NULL.\n"
        " */\n"
        "enum { %s_scratch_bytes = %zu };\n",
        symbol, scratch_size);
    print_function(symbol, is_flexible, out);
    fputs(
        ", int64_t threads,\n"
        "    void (*parallel_for)(void *user, int64_t count, void (*task)(void *work, int64_t i), void *work),\n"
        "    void *user, void *scratch);\n\n",
        out);
}

static void print_declarations(const char *symbol, const rj_options *options, size_t scratch_size,
                               FILE *out) {
    fprintf(out, "#ifndef REDJIT_KERNEL_%s\n#define REDJIT_KERNEL_%s\n\n", symbol, symbol);
    if (options->flexible || options->parallel_symbol)
        fputs("#include <stdint.h>\n\n", out);
    print_function(symbol, options->flexible, out);
    fputs(");\n\n", out);
    if (options->parallel_symbol)
        print_parallel(options->parallel_symbol, options->flexible, scratch_size, out);
    fputs("#endif\n", out);
}

rj_status rj_header_print(const rj_origin *origin, const char *symbol, const rj_target *target,
                          size_t scratch_size, FILE *out) {
    char op_text[RJ_OP_TEXT_SIZE];
    rj_request request;
    rj_inference result;
    RJ_TRY(rj_op_format(origin->op, op_text, sizeof op_text));
    rj_tensor dense[RJ_MAX_INPUTS];
    rj_inputs_without_strides(origin->inputs, origin->input_count, dense);
    RJ_TRY(rj_request_make(RJ_EDITION_LATEST, origin->op, dense, origin->input_count, &request));
    rj_request_describe(&request, &result);

    fprintf(out, "/* Generated by redjit %s.\n *\n", rj_version());
    fprintf(out, HEADING "%s\n", "function", symbol);
    print_op(op_text, out);
    print_operands(origin, &request, &result, out);
    print_cpu(target, out);
    if (origin->options->flexible)
        fprintf(
            out,
            " *\n"
            " * Each ? comes with the call. `shape` has an extent for each axis of the %s, and\n"
            " * `strides` a stride for each axis of the input. Only the entries that are ? above are\n"
            " * read, so `strides` may be NULL if it has none. Nothing is checked.\n",
            origin->op->kind == RJ_BROADCAST ? "output" : "input");
    if (origin->options->flexible && rj_input_count(&request.recipe) > 1)
        fputs(
            " * The other inputs have the extents of the first. If some were given strides, `strides`\n"
            " * has those of each such input, one input after another.\n",
            out);
    fputs(
        " *\n"
        " * Strides are in elements. Each pointer is to the element whose indices are all 0.\n"
        " * Outputs are aligned for their types, and overlap neither each other nor an input. The\n"
        " * function is reentrant, calls nothing, and takes at most 64 KiB of stack.\n",
        out);
    if (request.recipe.norm)
        fputs(
            " * It also works in place: outputs[0] may be inputs[0], if they have the same strides and\n"
            " * elements of the same size.\n",
            out);
    fputs(" */\n", out);
    print_declarations(symbol, origin->options, scratch_size, out);
    return RJ_OK;
}
