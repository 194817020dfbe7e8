/* The parts of the target that goes from a request to its schedule. */
#ifndef RJ_TESTS_FUZZ_PLAN_H
#define RJ_TESTS_FUZZ_PLAN_H

#include "shape/schedule/schedule.h"
#include "tests/fuzz/fuzz.h"

typedef struct {
    rj_op op;
    rj_tensor inputs[RJ_OPERAND_END]; /* the data, and then any sides */
    size_t input_count;
    rj_list out_strides;
    const rj_tuning *tuning;
} drawn_request;

/* Any bytes give a request, and most give a valid one. */
drawn_request draw_request(const uint8_t *data, size_t size);
/* Adds masks, weights and other ways to lie to a reduction, if the same bytes ask for any. */
bool draw_operands(const uint8_t *data, size_t size, drawn_request *drawn);
/* Likewise, makes a normalisation of a reduction. */
bool draw_normalization(const uint8_t *data, size_t size, drawn_request *drawn);
/* Or a median or quantiles. */
bool draw_selection(const uint8_t *data, size_t size, drawn_request *drawn);
/* Schedules the plan, and checks the bounds that the emitters rely on. */
void check_schedule(const rj_plan *plan, const rj_tuning *tuning);
/* Those of the bounds that hold for a variant, whatever the call. */
void check_variant(const rj_schedule *schedule);
/* `choices` picks the numbers to leave unknown. `exact` is the plan of the request itself. */
void check_flexible(const drawn_request *asked, const rj_list *out_shape, const rj_plan *exact,
                    uint64_t choices);

#endif
