/* Writes the drawing in Graphviz's language. Every label is a quoted string on a plain shape, so
 * braces and angle brackets need no escape. */
#include "shape/schedule/dot.h"

#include "shape/base/error.h"
#include "shape/base/memstream.h"
#include "shape/base/sized.h"
#include "shape/infer/inputs.h"
#include "shape/op/label.h"
#include "shape/op/lookup.h"
#include "shape/op/names.h"
#include "shape/op/output.h"
#include "shape/op/text.h"
#include "shape/schedule/print.h"

#define LINE_END "\\l"

static void print_as_text(const char *at, FILE *out) {
    while (*at) {
        const int length = rj_printable_length(at);
        if (*at == '"' || *at == '\\')
            fprintf(out, "\\%c", *at);
        else if (*at == '&')
            fputs("&amp;", out);
        else if (*at == '\n')
            fputs(LINE_END, out);
        else if (length)
            fprintf(out, "%.*s", length, at);
        else
            fprintf(out, "\\\\x%02x", (unsigned char)*at);
        at += length ? length : 1;
    }
}

static void print_array(rj_dtype dtype, const rj_list *shape, rj_format format, FILE *out) {
    fprintf(out, "\\n%s ", rj_dtype_name(dtype));
    rj_list_print(shape, out);
    if (format != RJ_FORMAT_UNSET)
        fputs(format == RJ_NCHW ? " NCHW" : " NHWC", out);
}

static void draw_input(const rj_tensor *input, size_t index, FILE *out) {
    const char *name = input->role ? rj_operand_name((rj_operand)(input->role - RJ_MASK))
                       : index     ? "constant"
                                   : "input";
    fprintf(out, "  input%zu [style=rounded, label=\"%s", index, name);
    print_array(input->dtype, &input->shape, index ? RJ_FORMAT_UNSET : input->format, out);
    if (input->strides.set) {
        fputs(input->strides_in_bytes ? "\\nstrides in bytes " : "\\nstrides ", out);
        rj_list_print(&input->strides, out);
    }
    if (input->byte_swapped)
        fputs("\\nbyte-swapped", out);
    fprintf(out, "\"];\n  input%zu -> op;\n", index);
}

static void draw_op(const rj_op *op, FILE *out) {
    fputs("  op [style=filled, fillcolor=\"#fff3d6\", label=\"", out);
    rj_op_type_print(op, out);
    const char *framework_name = rj_op_framework_name(op);
    if (framework_name)
        fprintf(out, " (%s)", framework_name);
    fputs("\\n", out);
    if (op->label[0]) {
        fputs("name: ", out);
        print_as_text(op->label, out);
        fputs(LINE_END, out);
    }
    for (rj_attribute attribute = 0; attribute < RJ_ATTRIBUTE_END; attribute++) {
        if (attribute == RJ_ATTRIBUTE_TIME_TYPE && op->time_type[0]) { /* without its quotes */
            fprintf(out, "time_type=%s" LINE_END, op->time_type);
        } else if (attribute != RJ_ATTRIBUTE_LABEL && rj_attribute_is_set(attribute, op)) {
            rj_attribute_print(attribute, op, out);
            fputs(LINE_END, out);
        }
    }
    fputs("\"];\n", out);
}

static void draw_outputs(const rj_op *op, const rj_inference *result, FILE *out) {
    for (int i = 0; i < result->output_count; i++) {
        const rj_output_text name = rj_output_name(op, i);
        fprintf(out, "  output%d [style=rounded, label=\"%s", i, *name.text ? name.text : "output");
        if (i > 0 && rj_norm_of(op))
            print_array(result->dtypes[i], &result->stats_shape, RJ_FORMAT_UNSET, out);
        else
            print_array(result->dtypes[i], &result->shape, result->format, out);
        fprintf(out, "\"];\n  op -> output%d;\n", i);
    }
}

static int lanes_along(const rj_schedule *schedule, int loop) {
    const rj_select_schedule *select = &schedule->select;
    if (rj_selects(&schedule->plan->recipe))
        return loop == (select->is_network ? select->kept_loop : select->reduced_loop)
                   ? select->lanes
                   : 1;
    return schedule->form == RJ_FORM_COPY ? schedule->copy.nest.panel.extents[loop]
                                          : schedule->reduce.panel.lanes[loop];
}

static void open_loop(const rj_plan *plan, const rj_schedule *schedule, int index, FILE *out) {
    const rj_loop *loop = &plan->loops[index];
    const bool copies = schedule->form == RJ_FORM_COPY;
    const bool repeats = copies ? loop->in == 0 : rj_is_reduced(loop);
    const char *role = !repeats ? "kept" : copies ? "tiled" : "reduced";
    const int lanes = lanes_along(schedule, index);
    fprintf(out, "  subgraph cluster_loop%d {\n    style=filled; fillcolor=\"%s\";\n", index,
            repeats ? "#dcebfa" : "#f2f2f2");
    fprintf(out, "    label=\"%s: ", role);
    rj_loop_print(plan, index, out);
    if (lanes > 1)
        fprintf(out, ", %d lanes", lanes);
    fputs("\";\n", out);
}

static void draw_step(const rj_schedule *schedule, FILE *out) {
    fputs("  step [style=filled, fillcolor=white, label=\"", out);
    if (schedule->units == 0)
        fputs("nothing to write", out);
    else if (schedule->form == RJ_FORM_COPY)
        fprintf(out, "each step copies\\n%d elements, in stores of %d lanes",
                schedule->copy.nest.panel.elements, schedule->copy.nest.panel.width);
    else if (rj_selects(&schedule->plan->recipe))
        fprintf(out,
                schedule->select.is_network ? "a network sorts\\n%d slices at once"
                                            : "each step of a scan\\ncompares %d keys",
                schedule->select.lanes);
    else
        fprintf(out, "each step reads\\n%d kept by %d reduced lanes", schedule->reduce.panel.kept,
                schedule->reduce.panel.reduced);
    if (schedule->units > 0 && schedule->plan->recipe.work == RJ_WORK_NORMALIZE)
        fprintf(out, ";\\nthen each step of a second walk\\nwrites %d lanes",
                schedule->normalize.panel.vectors.lanes);
    fputs("\"];\n", out);
}

static void draw_nest(const rj_plan *plan, const rj_schedule *schedule, FILE *out) {
    const int loops = plan->loop_count;
    fprintf(out, "  subgraph cluster_nest {\n    label=\"%s form, for %s\";\n",
            rj_forms[schedule->form].name, schedule->tuning->name);
    for (int i = loops - 1; i >= 0; i--)
        open_loop(plan, schedule, i, out);
    draw_step(schedule, out);
    for (int i = 0; i <= loops; i++)
        fputs("  }\n", out);
    fputs("  op -> step [style=dashed, minlen=2, lhead=cluster_nest];\n", out);
}

rj_status rj_dot_draw(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                      const rj_plan *plan, const rj_schedule *schedule, char **text, size_t *size) {
    rj_inference result = RJ_INFERENCE();
    rj_tensor dense[RJ_MAX_INPUTS];
    rj_inputs_without_strides(inputs, input_count, dense);
    RJ_TRY(rj_infer(op, dense, input_count, &result));
    RJ_TRY(rj_label_check(op->label));
    rj_memstream memstream;
    if (!rj_memstream_open(&memstream))
        return rj_fail(RJ_ERROR_MEMORY, "no memory for the drawing");

    FILE *out = memstream.out;
    fputs("digraph redjit {\n"
          "  graph [compound=true, labeljust=l, fontname=Helvetica, fontsize=11];\n"
          "  node [shape=box, fontname=Helvetica, fontsize=11];\n",
          out);
    for (size_t i = 0; i < input_count; i++)
        draw_input(&inputs[i], i, out);
    draw_op(op, out);
    draw_outputs(op, &result, out);
    draw_nest(plan, schedule, out);
    fputs("}\n", out);

    return rj_memstream_close(&memstream, text, size)
               ? RJ_OK
               : rj_fail(RJ_ERROR_MEMORY, "no memory for the drawing");
}
