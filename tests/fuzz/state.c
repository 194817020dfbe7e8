/* Input: a saved state, as in docs/streams.md. The target mends its checksum and its length, which
 * mutations would never get right. Updates and merges are planned but not run, as that compiles. */
#include "runtime/accumulator/accumulator.h"
#include "runtime/accumulator/saved_version_1.h"
#include "tests/fuzz/fuzz.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { VERSION_AT = 8, RANK_AT = 20, TEXT_SIZE_AT = 24, PLACED_AT = 28, COUNT_AT = 32 };
enum { HEADER_BYTES = 48, OPERANDS_HEADER_BYTES = 56, CHECKSUM_BYTES = 8 };
enum { MAX_STATE_BYTES = 1 << 16, ROW_EXTENT = 1000 };

static rj_accumulator *load(const void *data, size_t size) {
    static rj_context *context;
    REQUIRE(context || rj_context_create(NULL, &context) == RJ_OK);
    rj_accumulator *loaded;
    const rj_status status = rj_accumulator_load(context, data, size, NULL, &loaded);
    REQUIRE(status == RJ_OK ? loaded != NULL : !loaded && rj_last_error()[0]);
    REQUIRE(status != RJ_ERROR_MEMORY);
    return loaded;
}

/* Cuts or pads the data to `length` bytes, and adds their checksum. */
static rj_accumulator *load_sealed(const uint8_t *data, size_t size, size_t length, bool fresh) {
    uint8_t *sealed = calloc(length + CHECKSUM_BYTES, 1);
    REQUIRE(sealed);
    memcpy(sealed, data, size < length ? size : length);
    if (fresh) {
        memset(sealed + PLACED_AT, 0, sizeof(uint16_t));
        memset(sealed + COUNT_AT, 0, HEADER_BYTES - COUNT_AT);
    }
    const uint64_t checksum = XXH3_64bits(sealed, length);
    memcpy(sealed + length, &checksum, sizeof checksum);
    rj_accumulator *loaded = load(sealed, length + CHECKSUM_BYTES);
    free(sealed);
    return loaded;
}

static void check_round_trip(const rj_accumulator *loaded) {
    void *saved;
    size_t size;
    REQUIRE(rj_accumulator_save(loaded, &saved, &size) == RJ_OK);
    rj_accumulator *again = load(saved, size);
    REQUIRE(again && same_op(&loaded->accumulation.op, &again->accumulation.op));
    REQUIRE(same_tensor(&loaded->accumulation.seen.array, &again->accumulation.seen.array));
    REQUIRE(rj_accumulator_count(loaded) == rj_accumulator_count(again));
    REQUIRE(!loaded->states ||
            memcmp(loaded->states, again->states, (size_t)loaded->accumulation.layout.bytes) == 0);
    REQUIRE(!load(saved, size - 1));
    ((uint8_t *)saved)[size / 2] ^= 1;
    REQUIRE(!load(saved, size));
    rj_accumulator_destroy(again);
    rj_free(saved);
}

static void check_progress(const rj_progress *progress) {
    REQUIRE(progress->count >= 0 && progress->count <= RJ_MAX_ELEMENTS);
    REQUIRE(progress->position >= 0 && progress->position <= RJ_MAX_ELEMENTS);
}

static void check_advance(const rj_accumulation *accumulation, const rj_advance *advance) {
    rj_accumulation advanced = *accumulation;
    advanced.seen = advance->next;
    REQUIRE(rj_accumulation_infer(&advanced, &RJ_INFERENCE()) == RJ_OK);
    check_progress(&advance->next);
    REQUIRE(advance->index_offset >= 0 && advance->index_offset <= RJ_MAX_ELEMENTS);
}

static void check_next_steps(const rj_accumulation *accumulation) {
    rj_advance advance;
    rj_plan plan;
    check_progress(&accumulation->seen);
    if (rj_accumulation_plan_read(accumulation, &plan) != RJ_OK)
        REQUIRE(accumulation->seen.count == 0);
    if (rj_accumulation_take_accumulation(accumulation, accumulation, &advance) == RJ_OK) {
        REQUIRE(advance.next.count == 2 * accumulation->seen.count);
        check_advance(accumulation, &advance);
    }
    const rj_dtype weights = accumulation->recipe.weight_dtype;
    rj_tensor batch[] = {accumulation->seen.array, RJ_TENSOR(.dtype = weights, .role = RJ_WEIGHTS)};
    rj_list *row = &batch->shape;
    for (int i = 0; i < accumulation->axes.count; i++)
        if (i == 0 || row->at[accumulation->axes.at[i]] == RJ_UNKNOWN)
            row->at[accumulation->axes.at[i]] = i == 0 ? 1 : ROW_EXTENT;
    const rj_list corner = {.set = true, .count = accumulation->axes.count};
    for (int placed = 0; placed < 2; placed++)
        if (rj_accumulation_take_batch(accumulation, batch, weights ? 2 : 1,
                                       placed ? &corner : NULL, &advance, &plan) == RJ_OK)
            check_advance(accumulation, &advance);
}

/* Takes NULL. */
static void check_and_destroy(rj_accumulator *loaded) {
    if (!loaded)
        return;
    rj_inference inference = RJ_INFERENCE();
    REQUIRE(rj_accumulator_infer(loaded, &inference) == RJ_OK);
    check_round_trip(loaded);
    check_next_steps(&loaded->accumulation);
    rj_accumulator_destroy(loaded);
}

static size_t field_at(const uint8_t *data, size_t at) {
    uint32_t field;
    memcpy(&field, data + at, sizeof field);
    return field;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_and_destroy(load(data, size));
    check_and_destroy(load_sealed(data, size, size, false));
    if (size < HEADER_BYTES)
        return 0;

    /* The request alone says how long its states are. */
    const size_t request_bytes =
        (field_at(data, VERSION_AT) < 3 ? HEADER_BYTES : OPERANDS_HEADER_BYTES) +
        field_at(data, RANK_AT) * sizeof(int64_t) + field_at(data, TEXT_SIZE_AT);
    rj_accumulator *fresh =
        request_bytes <= size ? load_sealed(data, size, request_bytes, true) : NULL;
    if (!fresh)
        return 0;
    rj_state_layout layout = fresh->accumulation.layout;
    if (field_at(data, VERSION_AT) == 1)
        rj_version_1_layout(&fresh->accumulation, &layout);
    const int64_t state_bytes = fresh->accumulation.outputs * layout.output_bytes;
    check_and_destroy(fresh);
    if (state_bytes <= MAX_STATE_BYTES)
        check_and_destroy(load_sealed(data, size, request_bytes + (size_t)state_bytes, false));
    return 0;
}
