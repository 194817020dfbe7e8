/* An accumulator as bytes. docs/streams.md has the format, which every later release must read. */
#include "runtime/accumulator/accumulator.h"
#include "runtime/accumulator/saved_version_1.h"
#include "shape/base/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "numbers are saved as they lie in memory");

/* A state with no mask and no weights has no use for the latest version's further header. */
enum { PLAIN_VERSION = 2, VERSION = 3, CHECKSUM_BYTES = sizeof(uint64_t) };

static const char magic[8] = "RJSTATE";

typedef struct {
    char magic[sizeof magic];
    uint32_t version;
    uint32_t dtype;
    uint32_t format;
    uint32_t rank;
    uint32_t text_size;
    uint16_t is_placed;
    uint16_t edition; /* 0 in version 1 */
    int64_t count;
    int64_t position;
    /* From version 3 on. */
    uint32_t weight_dtype;
    uint32_t is_masked;
} header;

_Static_assert(sizeof(header) == 56, "the header has no padding");

static size_t header_size(const header *head) {
    return head->version > PLAIN_VERSION ? sizeof *head : offsetof(header, weight_dtype);
}

static size_t shape_size(const header *head) {
    return head->rank * sizeof(int64_t);
}

static size_t size_without_states(const header *head) {
    return header_size(head) + shape_size(head) + head->text_size + CHECKSUM_BYTES;
}

static size_t whole_size(const header *head, const rj_accumulation *accumulation) {
    rj_state_layout layout = accumulation->layout;
    if (head->version == 1)
        rj_version_1_layout(accumulation, &layout);
    const int64_t states = head->count > 0 ? accumulation->outputs * layout.output_bytes : 0;
    return size_without_states(head) + (size_t)states;
}

static size_t array_size(const rj_accumulation *accumulation, int array) {
    return (size_t)(accumulation->outputs * accumulation->layout.arrays[array].bytes);
}

rj_status rj_accumulator_save(const rj_accumulator *accumulator, void **data, size_t *size) {
    if (!data || !size)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is NULL", data ? "size" : "data");
    *data = NULL;
    *size = 0;
    if (!accumulator)
        return rj_fail(RJ_ERROR_ARGUMENT, "accumulator is NULL");
    const rj_accumulation *accumulation = &accumulator->accumulation;
    const rj_progress *seen = &accumulation->seen;
    char text[RJ_OP_TEXT_SIZE];
    RJ_TRY(rj_op_format(&accumulation->op, text, sizeof text));
    const rj_recipe *recipe = &accumulation->recipe;
    header head = {.version = recipe->weight_dtype || recipe->is_masked ? VERSION : PLAIN_VERSION,
                   .dtype = seen->array.dtype,
                   .format = seen->array.format,
                   .rank = (uint32_t)seen->array.shape.count,
                   .text_size = (uint32_t)strlen(text),
                   .is_placed = seen->is_placed,
                   .edition = (uint16_t)accumulation->edition,
                   .count = seen->count,
                   .position = seen->position,
                   .weight_dtype = recipe->weight_dtype,
                   .is_masked = recipe->is_masked};
    memcpy(head.magic, magic, sizeof magic);

    const size_t total = whole_size(&head, accumulation);
    unsigned char *bytes = malloc(total);
    if (!bytes)
        return rj_fail(RJ_ERROR_MEMORY, "no memory for a saved state of %zu bytes", total);
    unsigned char *end = mempcpy(bytes, &head, header_size(&head));
    end = mempcpy(end, seen->array.shape.at, shape_size(&head));
    end = mempcpy(end, text, head.text_size);
    for (int i = 0; seen->count > 0 && i < accumulation->layout.count; i++)
        end = mempcpy(end, accumulator->states + accumulation->layout.arrays[i].start,
                      array_size(accumulation, i));
    const uint64_t checksum = XXH3_64bits(bytes, total - CHECKSUM_BYTES);
    memcpy(end, &checksum, sizeof checksum);
    *data = bytes;
    *size = total;
    return RJ_OK;
}

static bool is_plausible(const header *head, size_t size) {
    const bool is_fresh = head->count == 0 && head->position == 0 && !head->is_placed;
    return head->rank <= RJ_MAX_RANK && head->text_size < RJ_OP_TEXT_SIZE &&
           size_without_states(head) <= size && head->is_placed <= 1 && head->is_masked <= 1 &&
           (head->version == VERSION) == (head->weight_dtype || head->is_masked) &&
           (head->edition == 0) == (head->version == 1) &&
           (is_fresh || (head->count > 0 && head->position > 0));
}

static rj_status read_header(const unsigned char *bytes, size_t size, header *head) {
    if (memcmp(bytes, magic, size < sizeof magic ? size : sizeof magic) != 0)
        return rj_fail(RJ_ERROR_ARGUMENT, "data is no saved state: it does not begin with \"%s\"",
                       magic);
    if (size < offsetof(header, weight_dtype) + CHECKSUM_BYTES)
        return rj_fail(RJ_ERROR_ARGUMENT, "the saved state is cut off: size is %zu", size);
    memcpy(head, bytes, offsetof(header, weight_dtype));
    memcpy(head, bytes, header_size(head)); /* the checksum's bytes leave room for the rest */
    if (head->version < 1 || head->version > VERSION)
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "the saved state has version %" PRIu32
                       ", but redjit %s reads versions 1 to %d",
                       head->version, RJ_VERSION, VERSION);
    uint64_t checksum;
    memcpy(&checksum, bytes + size - CHECKSUM_BYTES, sizeof checksum);
    if (checksum != XXH3_64bits(bytes, size - CHECKSUM_BYTES))
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "the saved state is damaged or cut off: its %zu bytes fail their checksum",
                       size);
    if (!is_plausible(head, size))
        return rj_fail(RJ_ERROR_ARGUMENT, "the saved state is damaged: its header makes no sense");
    return RJ_OK;
}

static rj_status read_request(const unsigned char *bytes, const header *head, rj_op *op,
                              rj_tensor *array) {
    *array = RJ_TENSOR(.dtype = (rj_dtype)head->dtype, .shape = {true, (int32_t)head->rank, {0}},
                       .format = (rj_format)head->format);
    memcpy(array->shape.at, bytes + header_size(head), shape_size(head));
    char text[RJ_OP_TEXT_SIZE];
    memcpy(text, bytes + header_size(head) + shape_size(head), head->text_size);
    text[head->text_size] = '\0';
    *op = RJ_OP(.kind = RJ_REDUCE);
    const rj_status status = rj_op_parse(text, op);
    return status == RJ_OK ? RJ_OK : rj_fail(status, "the saved state's op: %s", rj_last_error());
}

static rj_status read_states(const unsigned char *bytes, size_t size, const header *head,
                             rj_accumulator *accumulator) {
    rj_accumulation *accumulation = &accumulator->accumulation;
    if (head->is_masked)
        RJ_TRY(rj_accumulation_mask(accumulation));
    if (size != whole_size(head, accumulation))
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "the saved state has %zu bytes, but its request calls for %zu", size,
                       whole_size(head, accumulation));
    if (head->count == 0)
        return RJ_OK;
    accumulation->seen.count = head->count;
    accumulation->seen.position = head->position;
    accumulation->seen.is_placed = head->is_placed;
    RJ_TRY(rj_accumulation_check_progress(accumulation, &accumulation->seen));
    RJ_TRY(rj_reserve_states(&accumulation->layout, &accumulator->states));
    bytes += size_without_states(head) - CHECKSUM_BYTES;
    if (head->version == 1) {
        rj_migrate_version_1(accumulation, bytes, accumulator->states);
        return RJ_OK;
    }
    for (int i = 0; i < accumulation->layout.count; i++) {
        memcpy(accumulator->states + accumulation->layout.arrays[i].start, bytes,
               array_size(accumulation, i));
        bytes += array_size(accumulation, i);
    }
    return RJ_OK;
}

rj_status rj_accumulator_load(rj_context *context, const void *data, size_t size,
                              const rj_options *options, rj_accumulator **accumulator) {
    if (!accumulator)
        return rj_fail(RJ_ERROR_ARGUMENT, "accumulator is NULL");
    *accumulator = NULL;
    if (!data)
        return rj_fail(RJ_ERROR_ARGUMENT, "data is NULL");
    header head = {0};
    rj_op op;
    rj_tensor inputs[2];
    RJ_TRY(read_header(data, size, &head));
    RJ_TRY(read_request(data, &head, &op, inputs));
    inputs[1] = RJ_TENSOR(.dtype = (rj_dtype)head.weight_dtype, .role = RJ_WEIGHTS);
    const rj_edition edition = head.version == 1 ? RJ_EDITION_1_0 : (rj_edition)head.edition;
    RJ_TRY(rj_accumulator_create_under(edition, context, &op, inputs, head.weight_dtype ? 2 : 1,
                                       options, accumulator));
    const rj_status status = read_states(data, size, &head, *accumulator);
    if (status != RJ_OK) {
        rj_accumulator_destroy(*accumulator);
        *accumulator = NULL;
    }
    return status;
}
