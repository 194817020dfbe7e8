/* Input: op text, or a name. */
#include "shape/op/dialect.h"
#include "tests/fuzz/fuzz.h"

static void check_round_trip(const rj_op *op, size_t cut) {
    char text[RJ_OP_TEXT_SIZE];
    char second_text[RJ_OP_TEXT_SIZE];
    rj_op again = RJ_OP(.kind = RJ_REDUCE);
    REQUIRE(rj_op_format(op, text, sizeof text) == RJ_OK && !strpbrk(text, "\r\n"));
    REQUIRE(rj_op_parse(text, &again) == RJ_OK && same_op(op, &again));
    REQUIRE(rj_op_format(&again, second_text, strlen(text)) == RJ_ERROR_LIMIT);
    REQUIRE(rj_op_format(&again, second_text, strlen(text) + 1) == RJ_OK);
    REQUIRE(strcmp(text, second_text) == 0);

    text[cut % strlen(text)] = '\0';
    REQUIRE(rj_op_parse(text, &again) != RJ_OK);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const rj_op before = RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(7), .label = "before");
    char *text = text_of(data, size);
    rj_op op = before;
    if (rj_op_parse(text, &op) == RJ_OK)
        check_round_trip(&op, size);
    else
        REQUIRE(rj_last_error()[0] && same_op(&op, &before));

    rj_dialect dialect = (rj_dialect)(size ? data[size - 1] % RJ_DIALECT_END : 0);
    if (rj_op_lookup(dialect, text, &op) == RJ_OK) {
        REQUIRE(op.dialect == dialect);
        check_round_trip(&op, size);
    }
    op = before;
    REQUIRE((rj_op_set_label(&op, text) == RJ_OK) == (strlen(text) < RJ_LABEL_SIZE));
    check_round_trip(&op, size);

    rj_dtype dtype;
    rj_stat stat;
    REQUIRE(rj_dtype_parse(text, &dtype) != RJ_OK || rj_dtype_name(dtype));
    REQUIRE(rj_stat_parse(text, &stat) != RJ_OK || rj_stat_name(stat));
    REQUIRE(rj_dialect_parse(text, &dialect) != RJ_OK || rj_dialect_name(dialect));
    free(text);
    return 0;
}
