/* Each form's hot loop, on each target: full vectors, no calls and no spills. */
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

/* Reading assembly */

static bool matches(const char *text, const char *pattern) {
    regex_t regex;
    assert_int_equal(regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB | REG_NEWLINE), 0);
    const bool found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

/* A block runs from its label, or the comment that stands for one, to the next. */
static char *take_block(const char **text) {
    const char *start = *text;
    do {
        *text += strcspn(*text, "\n");
        *text += **text == '\n';
    } while (**text && strncmp(*text, ".LBB", 4) != 0 && strncmp(*text, "# %bb.", 6) != 0 &&
             strncmp(*text, "// %bb.", 7) != 0);
    return strndup(start, (size_t)(*text - start));
}

/* The header of the first innermost loop that reads or copies the data. Later ones are rare second
 * looks. The caller frees it. */
static char *hot_loop(const char *assembly) {
    while (*assembly) {
        char *block = take_block(&assembly);
        if (matches(block, "%(step|group|look|panel)\\.loop") && strstr(block, "Inner Loop Header"))
            return block;
        free(block);
    }
    return NULL;
}

static int widest_vector(const char *loop) {
    return matches(loop, "%zmm")                                ? 64
           : matches(loop, "%ymm")                              ? 32
           : matches(loop, "%xmm|\\.(16b|8h|4s|2d)|\tq[0-9]+,") ? 16
                                                                : 0;
}

static int stack_accesses(const char *loop) {
    int count = 0;
    for (const char *at = loop; *at; at++)
        count += strncmp(at, " Spill", 6) == 0 || strncmp(at, " Reload", 7) == 0;
    return count;
}

typedef struct {
    int vector_bytes;
    int stack_accesses;
} limits;

/* NULL if there is none. */
static const char *fault_of(const char *assembly, limits wanted) {
    char *loop = hot_loop(assembly);
    const char *fault = !loop                                          ? "is missing"
                        : matches(loop, "^\t(callq?|blr?)\t")          ? "calls"
                        : stack_accesses(loop) > wanted.stack_accesses ? "spills"
                        : widest_vector(loop) != wanted.vector_bytes   ? "has another width"
                                                                       : NULL;
    free(loop);
    return fault;
}

#define LOOP(name, body) ".LBB0_1: # %" name ".loop\n # => This Inner Loop Header: Depth=1\n" body
#define ADD "\tvaddps\t(%rax), %ymm0, %ymm0\n"
#define SPILL "\tvmovups\t%ymm0, (%rsp) # 32-byte Spill\n"

static void faults_are_found(void **state) {
    (void)state;
    assert_null(fault_of(LOOP("step", ADD), (limits){32, 0}));
    assert_null(fault_of(LOOP("step", ADD) LOOP("step", SPILL), (limits){32, 0}));
    assert_string_equal(fault_of(LOOP("cell", ADD), (limits){32, 0}), "is missing");
    assert_string_equal(fault_of(LOOP("step", ADD), (limits){64, 0}), "has another width");
    assert_string_equal(fault_of(LOOP("step", "\tfadd\ts0, s0, s1\n"), (limits){16, 0}),
                        "has another width");
    assert_string_equal(fault_of(LOOP("step", ADD SPILL), (limits){32, 0}), "spills");
    assert_string_equal(fault_of(LOOP("step", ADD "\tcallq\texpf\n"), (limits){32, 0}), "calls");
    assert_string_equal(fault_of(LOOP("panel", "\tbl\tmemcpy\n"), (limits){16, 0}), "calls");
}

/* Kernels */

typedef struct {
    const char *cpu;
    int vector_bytes;
    int widening_bytes; /* where contiguous f32 is summed in f64 */
} target;

static const target targets[] = {
    {"x86-64", 16, 16}, {"haswell", 32, 32}, {"skylake-avx512", 64, 64},
    {"znver4", 64, 32}, {"znver5", 64, 64},  {"neoverse-n1", 16, 16},
};

static char *dump(const test_request *request, rj_stage stage) {
    char *text;
    if (rj_dump(&request->op, &request->input, 1, &request->options, stage, &text, NULL))
        fail_msg("rj_dump: %s", rj_last_error());
    return text;
}

static bool is_tight(sweep_case *c, const char *form, limits wanted) {
    char *assembly = dump(&c->trial.request, RJ_STAGE_ASSEMBLY);
    char symbol[64];
    snprintf(symbol, sizeof symbol, "rj_.*_%s_[0-9a-f]{16}", form);
    const char *fault = matches(assembly, symbol) ? fault_of(assembly, wanted) : "has another form";
    rj_free(assembly);
    return !fault || trial_fail(&c->trial, "the hot loop (%s, %d-byte vectors) %s", form,
                                wanted.vector_bytes, fault);
}

static const struct {
    const char *form; /* as a kernel's symbol spells it */
    rj_list shape, strides, axes;
} layouts[] = {
    {"row", RJ_DIMS(64, 4096), {0}, RJ_AXES(1)},
    {"column", RJ_DIMS(256, 1024), {0}, RJ_AXES(0)},
    {"narrow_column", RJ_DIMS(16384, 3), {0}, RJ_AXES(0)},
    {"short_row", RJ_DIMS(4096, 16), {0}, RJ_AXES(1)},
    {"strided", RJ_DIMS(16, 4096), RJ_DIMS(8200, 2), RJ_AXES(1)},
};

static const struct {
    rj_stat stat;
    rj_dtype dtype;
    bool widens;
} works[] = {
    {RJ_SUM, RJ_F32, true},  {RJ_VAR, RJ_F32, true},  {RJ_MEAN, RJ_F64, false},
    {RJ_MAX, RJ_F32, false}, {RJ_SUM, RJ_I32, false}, {RJ_MIN, RJ_U8, false},
};

/* These loops need one value more than 16 registers hold. */
static int allowed_accesses(const char *cpu, const char *form, rj_stat stat) {
    static const struct {
        const char *cpu, *form;
        rj_stat stat;
        int accesses;
    } cramped[] = {
        {"x86-64", "column", RJ_MEAN, 1},
        {"x86-64", "short_row", RJ_MEAN, 1},
        {"haswell", "short_row", RJ_VAR, 2},
    };
    for (int i = 0; i < (int)COUNT_OF(cramped); i++)
        if (strcmp(cramped[i].cpu, cpu) == 0 && strcmp(cramped[i].form, form) == 0 &&
            cramped[i].stat == stat)
            return cramped[i].accesses;
    return 0;
}

static bool reduction_case(sweep_case *c) {
    int64_t digits = c->index;
    const target *on = &targets[take_digit(&digits, COUNT_OF(targets))];
    const int layout = take_digit(&digits, COUNT_OF(layouts));
    test_request *request = &c->trial.request;
    *request = request_of(works[digits].dtype);
    request->options.cpu = on->cpu;
    request->input.shape = layouts[layout].shape;
    request->input.strides = layouts[layout].strides;
    request->op = RJ_OP(.stats = RJ_STATS(works[digits].stat), .axes = layouts[layout].axes);
    const bool widens = works[digits].widens && !request->input.strides.set;
    const char *form = layouts[layout].form;
    return is_tight(c, form,
                    (limits){widens ? on->widening_bytes : on->vector_bytes,
                             allowed_accesses(on->cpu, form, works[digits].stat)});
}

static void reducing_forms(void **state) {
    (void)state;
    const int cases = COUNT_OF(targets) * COUNT_OF(layouts) * COUNT_OF(works);
    sweep("reducing-loops", cases, cases, reduction_case);
}

static const struct {
    rj_dtype dtype;
    rj_list shape, strides, multiples;
} copies[] = {
    {RJ_F16, RJ_DIMS(100000), {0}, RJ_DIMS(8)},
    {RJ_F32, RJ_DIMS(20000, 3), {0}, RJ_DIMS(1, 16)},
    {RJ_U8, RJ_DIMS(65536, 1), {0}, RJ_DIMS(1, 3)},
    {RJ_F64, RJ_DIMS(30000), RJ_DIMS(-1), RJ_DIMS(2)},
    {RJ_F32, RJ_DIMS(192, 192), RJ_DIMS(1, 192), RJ_DIMS(2, 1)},
};

static bool copy_case(sweep_case *c) {
    int64_t digits = c->index;
    const target *on = &targets[take_digit(&digits, COUNT_OF(targets))];
    test_request *request = &c->trial.request;
    *request = request_of(copies[digits].dtype);
    request->options.cpu = on->cpu;
    request->input.shape = copies[digits].shape;
    request->input.strides = copies[digits].strides;
    request->op = RJ_OP(.kind = RJ_TILE, .multiples = copies[digits].multiples);
    return is_tight(c, "copy", (limits){on->vector_bytes, 0});
}

static void copy_form(void **state) {
    (void)state;
    const int cases = COUNT_OF(targets) * COUNT_OF(copies);
    sweep("copy-loops", cases, cases, copy_case);
}

/* It also checks that a fence comes with such stores, and only with them. */
static bool bypasses_cache(const rj_op *op, int64_t rows) {
    char *text;
    assert_int_equal(rj_dump(op, &RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(rows, 1024)), 1,
                             &RJ_OPTIONS(.cpu = "znver3"), RJ_STAGE_ASSEMBLY, &text, NULL),
                     RJ_OK);
    const bool does = strstr(text, "vmovnt") != NULL;
    assert_int_equal(does, strstr(text, "sfence") != NULL);
    rj_free(text);
    return does;
}

static void a_large_result_is_stored_past_the_cache(void **state) {
    (void)state;
    assert_true(bypasses_cache(&RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(16, 1)), 1024));
    assert_true(bypasses_cache(&RJ_OP(.kind = RJ_RMS_NORM), 16384));
    assert_false(bypasses_cache(&RJ_OP(.kind = RJ_RMS_NORM), 1024));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_are_found),
        cmocka_unit_test(reducing_forms),
        cmocka_unit_test(copy_form),
        cmocka_unit_test(a_large_result_is_stored_past_the_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
