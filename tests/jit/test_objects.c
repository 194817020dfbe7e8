/* A kernel calls nothing: no libm, no compiler runtime, no memset. */
#include "tests/support/draw.h"
#include "tests/support/layout.h"
#include "tests/support/norm_draw.h"
#include "tests/support/select_draw.h"
#include "tests/support/sides.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

#include <elf.h>
#include <string.h>

enum { NAMED_TARGETS = TARGET_COUNT - 1 };

static bool has_no_undefined_symbol(trial *t, const char *object, size_t size) {
    if (size < sizeof(Elf64_Ehdr) || memcmp(object, ELFMAG, SELFMAG) != 0)
        return trial_fail(t, "the object is not ELF");
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(object + header->e_shoff);
    int functions = 0;
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_SYMTAB)
            continue;
        const Elf64_Sym *symbols = (const Elf64_Sym *)(object + table->sh_offset);
        const char *names = object + sections[table->sh_link].sh_offset;
        for (size_t i = 1; i < table->sh_size / sizeof *symbols; i++) {
            if (symbols[i].st_shndx == SHN_UNDEF)
                return trial_fail(t, "%s is undefined", names + symbols[i].st_name);
            functions += ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC;
        }
    }
    return functions > 0 || trial_fail(t, "the object defines no function");
}

static bool stands_alone(sweep_case *c, const test_request *request) {
    char *object;
    size_t size;
    c->trial.request = *request;
    const test_inputs inputs = request_inputs(request);
    if (rj_dump(&request->op, inputs.at, inputs.count, &request->options, RJ_STAGE_OBJECT, &object,
                &size))
        return trial_fail(&c->trial, "rj_dump: %s", rj_last_error());
    const bool alone = has_no_undefined_symbol(&c->trial, object, size);
    rj_free(object);
    return alone;
}

static test_request take_target_and_type(int64_t *digits) {
    const char *cpu = test_targets[1 + take_digit(digits, NAMED_TARGETS)];
    test_request request = request_of(take_digit(digits, DTYPE_COUNT) + 1);
    request.options.cpu = cpu;
    return request;
}

/* A large input brings the code that merges states. */
static void draw_layout(sweep_case *c, test_request *request, kernel_form form) {
    if (random_one_in(&c->rng, 2))
        layout_large(&c->rng, request, form, 4000000);
    else
        layout_small(&c->rng, request, form);
}

static bool all_statistics_case(sweep_case *c) {
    int64_t digits = c->index;
    test_request request = take_target_and_type(&digits);
    draw_layout(c, &request, c->index % REDUCING_FORMS);
    draw_stats(&c->rng, &request, STAT_COUNT);
    draw_attributes(&c->rng, &request);
    return stands_alone(c, &request);
}

static void all_statistics_of_every_type(void **state) {
    (void)state;
    const int pass = NAMED_TARGETS * DTYPE_COUNT;
    sweep("objects", pass, 2 * REDUCING_FORMS * pass, all_statistics_case);
}

static bool one_statistic_case(sweep_case *c) {
    int64_t digits = c->index;
    test_request request = take_target_and_type(&digits);
    request.op.stats =
        (rj_stats)RJ_STATS((digits + c->index % (NAMED_TARGETS * DTYPE_COUNT)) % STAT_COUNT + 1);
    draw_layout(c, &request, random_below(&c->rng, REDUCING_FORMS));
    draw_attributes(&c->rng, &request);
    return stands_alone(c, &request);
}

static void each_statistic_alone(void **state) {
    (void)state;
    const int pass = NAMED_TARGETS * DTYPE_COUNT;
    sweep("lone-objects", 2 * pass, STAT_COUNT * pass, one_statistic_case);
}

static bool operands_case(sweep_case *c) {
    int64_t digits = c->index;
    test_request request = take_target_and_type(&digits);
    draw_layout(c, &request, random_below(&c->rng, REDUCING_FORMS));
    request.input.byte_swapped = random_one_in(&c->rng, 3);
    draw_side(&c->rng, &request, RJ_MASK, RJ_BOOL);
    if (random_one_in(&c->rng, 2)) {
        draw_stats(&c->rng, &request, 4);
    } else {
        request.op.stats = (rj_stats)RJ_STATS(RJ_SUM, RJ_MEAN, RJ_STD, RJ_L2, RJ_WEIGHT_SUM);
        draw_side(&c->rng, &request, RJ_WEIGHTS, draw_dtype(&c->rng));
    }
    return stands_alone(c, &request);
}

static void masks_weights_and_swapped_bytes(void **state) {
    (void)state;
    const int pass = NAMED_TARGETS * DTYPE_COUNT;
    sweep("operand-objects", pass, 12 * pass, operands_case);
}

static bool normalization_case(sweep_case *c) {
    int64_t digits = c->index;
    test_request request = take_target_and_type(&digits);
    draw_layout(c, &request, random_below(&c->rng, REDUCING_FORMS));
    norm_choose(&request, (int)random_below(&c->rng, NORM_COUNT));
    norm_draw_rest(&c->rng, &request);
    return stands_alone(c, &request);
}

static void normalizations(void **state) {
    (void)state;
    const int pass = NAMED_TARGETS * DTYPE_COUNT;
    sweep("norm-objects", pass, 4 * NORM_COUNT * pass, normalization_case);
}

/* By a network, and by a scan of a long slice. */
static bool selection_case(sweep_case *c) {
    int64_t digits = c->index;
    test_request request = take_target_and_type(&digits);
    const bool is_long = (c->index + digits) % 2;
    layout_plain(&request, random_below(&c->rng, REDUCING_FORMS), is_long ? 3 : 40,
                 is_long ? 20000 : random_between(&c->rng, 2, 50));
    select_draw(&c->rng, &request);
    if (random_one_in(&c->rng, 3))
        draw_masks(&c->rng, &request);
    return stands_alone(c, &request);
}

static void selections(void **state) {
    (void)state;
    const int pass = NAMED_TARGETS * DTYPE_COUNT;
    sweep("select-objects", pass, 12 * pass, selection_case);
}

/* Here the table's type is the result's. */
static bool conversion_case(sweep_case *c) {
    static const rj_dtype inputs[] = {RJ_F64, RJ_U64, RJ_I64, RJ_F32, RJ_F16, RJ_BF16, RJ_I8};
    int64_t digits = c->index;
    test_request request = take_target_and_type(&digits);
    request.op = RJ_OP(.stats = RJ_STATS(RJ_MEAN, RJ_MAX), .out_dtype = request.input.dtype);
    request.input.dtype = inputs[digits];
    draw_layout(c, &request, random_below(&c->rng, REDUCING_FORMS));
    return stands_alone(c, &request);
}

static void every_result_type(void **state) {
    (void)state;
    const int pass = NAMED_TARGETS * DTYPE_COUNT;
    sweep("result-objects", 2 * pass, 7 * pass, conversion_case);
}

/* What LLVM would like to turn into memcpy, memset or a 128-bit division. */
static bool other_work_case(sweep_case *c) {
    static const struct {
        rj_op op;
        rj_list shape;
    } works[] = {
        {{.kind = RJ_TILE, .multiples = RJ_DIMS(3)}, RJ_DIMS(100000)},
        {{.kind = RJ_TILE, .multiples = RJ_DIMS(100000)}, RJ_DIMS(1)},
        {{.kind = RJ_BROADCAST, .shape = RJ_DIMS(900, 900)}, RJ_DIMS(900, 1)},
        {{.stats = RJ_STATS(RJ_SUM), .axes = RJ_AXES(0)}, RJ_DIMS(0, 100000)},
        {{.stats = RJ_STATS(RJ_MAX), .axes = RJ_EMPTY}, RJ_DIMS(100000)},
        {{.stats = RJ_STATS(RJ_MEAN),
          .axes = RJ_AXES(0),
          .in_quantization = RJ_QUANTIZED(0.1, 3),
          .out_quantization = RJ_QUANTIZED(0.3, 7)},
         RJ_DIMS(1001, 100)},
    };
    int64_t digits = c->index;
    test_request request = request_of(RJ_U8);
    request.options.cpu = test_targets[1 + take_digit(&digits, NAMED_TARGETS)];
    request.op = works[digits].op;
    request.op.size = sizeof request.op;
    request.input.shape = works[digits].shape;
    return stands_alone(c, &request);
}

static void copies_fills_and_the_quantized_mean(void **state) {
    (void)state;
    sweep("other-objects", 6 * NAMED_TARGETS, 6 * NAMED_TARGETS, other_work_case);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_statistics_of_every_type),
        cmocka_unit_test(each_statistic_alone),
        cmocka_unit_test(masks_weights_and_swapped_bytes),
        cmocka_unit_test(normalizations),
        cmocka_unit_test(selections),
        cmocka_unit_test(every_result_type),
        cmocka_unit_test(copies_fills_and_the_quantized_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
