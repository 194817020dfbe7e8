/* Prints the plan and the assembly of a few hundred seeded requests on four targets. A change that
 * only rearranges code must leave this output as it was: see docs/architecture.md. */
#include "jit/jit.h"
#include "shape/plan/exact.h"
#include "tests/export/requests.h"
#include "tests/support/draw.h"
#include "tests/support/element.h"
#include "tests/support/layout.h"

#include <stdlib.h>
#include <string.h>

enum { REQUESTS = 480 };

static const char *const cpus[] = {"x86-64", "haswell", "znver4", "neoverse-n1"};

static void check(rj_status status) {
    if (status == RJ_OK)
        return;
    fprintf(stderr, "%s\n", rj_last_error());
    exit(EXIT_FAILURE);
}

/* Beyond the cache, where threads, prefetches and staged copies come in. */
static test_request draw_large_request(random_source *rng) {
    test_request request = request_of(draw_dtype(rng));
    const int rank = (int)random_between(rng, 1, 4);
    for (int a = 0; a < rank; a++)
        list_append(&request.input.shape, random_between(rng, 2, 4 << 18 / rank));
    request.input.strides = layout_any_strides(rng, &request.input.shape, false);
    if (random_one_in(rng, 3)) {
        request.op = RJ_OP(.kind = RJ_TILE, .multiples = layout_any_shape(rng, rank, 40));
        return request;
    }
    request.op.axes = layout_any_axes(rng, rank);
    draw_stats(rng, &request, (int)random_between(rng, 1, 2));
    draw_attributes(rng, &request);
    return request;
}

/* Every fifth reduction stands for one of an accumulator's three kernels. */
static void vary_role(int number, rj_plan *plan) {
    if (number % 5 != 0 || plan->recipe.work != RJ_WORK_REDUCE || plan->count == 0)
        return;
    plan->recipe.role = (uint8_t)(RJ_ROLE_BATCH + number / 5 % 3);
    if (!rj_is_elementwise(&plan->recipe))
        return;
    plan->loop_count = plan->outputs > 1;
    plan->loops[0] = (rj_loop){.extent = plan->outputs, .out = 1};
}

/* Comments in assembly hold the names of IR values, which may change freely. */
static void print_stage(const test_request *request, const rj_plan *plan, rj_stage stage) {
    const rj_origin origin = {&request->op, &request->input, 1, &request->options};
    const rj_target *target;
    char *text;
    size_t size;
    check(rj_jit_target(request->options.cpu, &target));
    check(rj_jit_dump(&origin, plan, target, stage, &text, &size));
    const char *comment = target->tuning->arch == RJ_ARCH_ARM ? "//" : "#";
    char *rest = text;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        int length =
            (int)((strstr(line, comment) ? strstr(line, comment) : strchr(line, 0)) - line);
        while (length > 0 && line[length - 1] == ' ')
            length--;
        if (length > 0)
            printf("%s%.*s\n", stage == RJ_STAGE_PLAN ? "# " : "", length, line);
    }
    rj_free(text);
}

int main(void) {
    random_source rng = {1};
    for (int number = 0; number < REQUESTS; number++) {
        test_request request = number % 3 ? draw_any_request(&rng) : draw_large_request(&rng);
        rj_plan plan;
        check(rj_plan_make(&request.op, &request.input, 1, &request.options.out_strides, &plan));
        vary_role(number, &plan);
        for (int i = 0; i < COUNT_OF(cpus); i++) {
            request.options.cpu = cpus[i];
            printf("# request %d: ", number);
            request_print(&request, stdout);
            putchar('\n');
            if (!rj_is_elementwise(&plan.recipe))
                print_stage(&request, &plan, RJ_STAGE_PLAN);
            print_stage(&request, &plan, RJ_STAGE_ASSEMBLY);
        }
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
