/* Equality and the hash. Both read an op's identity, so they cannot disagree. */
#include "shape/base/arith.h"
#include "shape/op/attribute.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* One part of an op's meaning, without padding, unused entries or the label. An op that inference
 * would refuse has one too. All parts at once would overrun a small thread's stack. */
typedef struct {
    size_t count;
    int64_t at[2 + RJ_MAX_OUTPUTS + RJ_MAX_RANK];
} identity;

static void add(identity *id, int64_t value) {
    id->at[id->count++] = value;
}

static void add_real(identity *id, double value) {
    const double one_zero = value == 0 ? 0 : value;
    memcpy(&id->at[id->count++], &one_zero, sizeof one_zero);
}

static int compare_entries(const void *a, const void *b) {
    const int64_t left = *(const int64_t *)a;
    const int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static void add_list(identity *id, const rj_list *list, bool sorted) {
    const size_t count = (size_t)rj_clamp(list->count, 0, RJ_MAX_RANK);
    add(id, list->count);
    int64_t *entries = memcpy(&id->at[id->count], list->at, count * sizeof *list->at);
    id->count += count;
    if (sorted)
        qsort(entries, count, sizeof *entries, compare_entries);
}

static void add_value(identity *id, rj_attribute_type type, const void *value) {
    switch (type) {
    case RJ_FIELD_DIALECT:
        add(id, *(const rj_dialect *)value);
        break;
    case RJ_FIELD_DTYPE:
        add(id, *(const rj_dtype *)value);
        break;
    case RJ_FIELD_FLAG:
        add(id, *(const rj_flag *)value);
        break;
    case RJ_FIELD_REAL:
        add_real(id, ((const rj_real *)value)->value);
        break;
    case RJ_FIELD_FACTOR:
        add_real(id, *(const double *)value);
        break;
    case RJ_FIELD_LIST:
    case RJ_FIELD_AXES:
        add_list(id, value, type == RJ_FIELD_AXES);
        break;
    case RJ_FIELD_QUANTIZATION:
        add_real(id, ((const rj_quantization *)value)->scale);
        add(id, ((const rj_quantization *)value)->zero_point);
        break;
    case RJ_FIELD_BOOL: /* being set says it all */
    case RJ_FIELD_LABEL:
        break;
    }
}

static bool is_op(const rj_op *op) {
    return op && op->size == sizeof *op;
}

static void add_head(identity *id, const rj_op *op) {
    add(id, op->kind);
    add(id, op->stats.count);
    for (int i = 0; i < rj_min(op->stats.count, RJ_MAX_OUTPUTS); i++)
        add(id, op->stats.at[i]);
}

/* The parts are the fields, and then the kind and statistics. Gives the part's size in bytes. */
static size_t identify(const rj_op *op, int part, identity *id) {
    id->count = 0;
    const rj_attribute_row *field = &rj_attribute_rows[part];
    if (part == RJ_FIELD_COUNT) {
        add_head(id, op);
    } else if (field->type != RJ_FIELD_LABEL && rj_attribute_is_set(field, op)) {
        add(id, part);
        add_value(id, field->type, rj_attribute_in(field, op));
    }
    return id->count * sizeof *id->at;
}

bool rj_op_equal(const rj_op *a, const rj_op *b) {
    if (!is_op(a) || !is_op(b))
        return false;
    for (int part = 0; part <= RJ_FIELD_COUNT; part++) {
        identity left;
        identity right;
        const size_t size = identify(a, part, &left);
        if (size != identify(b, part, &right) || memcmp(left.at, right.at, size) != 0)
            return false;
    }
    return true;
}

uint64_t rj_op_hash(const rj_op *op) {
    uint64_t hash = 0;
    for (int part = 0; is_op(op) && part <= RJ_FIELD_COUNT; part++) {
        identity id;
        const size_t size = identify(op, part, &id);
        if (size > 0)
            hash = XXH3_64bits_withSeed(id.at, size, hash);
    }
    return hash;
}
