#include "tests/support/sides.h"

#include "tests/support/layout.h"

#include <math.h>
#include <string.h>

/* Layouts */

rj_tensor *add_side(test_request *request, rj_tensor_role role, rj_dtype dtype,
                    uint64_t broadcast) {
    rj_tensor *side = &request->sides[request->side_count++];
    *side = RJ_TENSOR(.dtype = dtype, .shape = request->input.shape, .role = role);
    for (int a = 0; a < side->shape.count; a++)
        if (broadcast >> a & 1)
            side->shape.at[a] = 1;
    return side;
}

void draw_side(random_source *rng, test_request *request, rj_tensor_role role, rj_dtype dtype) {
    const bool is_whole = random_one_in(rng, 3);
    rj_tensor *side = add_side(request, role, dtype, is_whole ? 0 : random_bits(rng));
    rj_list *shape = &side->shape;
    while (!is_whole && shape->count > 0 && shape->at[0] == 1 && random_one_in(rng, 2))
        memmove(shape->at, shape->at + 1, (size_t)--shape->count * sizeof *shape->at);
    if (is_whole && random_one_in(rng, 2))
        side->strides = request->input.strides;
    else if (random_one_in(rng, 3))
        side->strides = layout_any_strides(rng, shape, true);
}

void draw_masks(random_source *rng, test_request *request) {
    const int64_t which = random_below(rng, 6);
    if (which <= 1)
        draw_side(rng, request, RJ_INVERSE_MASK, RJ_BOOL);
    if (which >= 1)
        draw_side(rng, request, RJ_MASK, RJ_BOOL);
}

/* The walk */

side_walk sides_begin(const trial *t) {
    side_walk walk = {.t = t};
    for (int i = 0; i < t->request.side_count; i++) {
        walk.starts[i].axes = &t->sides[i].slices.starts;
        walk.within[i].axes = &t->sides[i].slices.slice;
    }
    return walk;
}

void sides_next_slice(side_walk *walk) {
    for (int i = 0; i < walk->t->request.side_count; i++)
        walk->start[i] = cursor_next(&walk->starts[i]);
}

side_elements sides_next_element(side_walk *walk) {
    side_elements found = {0};
    for (int i = 0; i < walk->t->request.side_count; i++) {
        const rj_tensor *side = &walk->t->request.sides[i];
        void *array = walk->t->sides[i].plain;
        const int64_t offset = walk->start[i] + cursor_next(&walk->within[i]);
        if (side->role == RJ_WEIGHTS)
            found.weight = (side_element){array, side->dtype, offset};
        else if (side->role == RJ_BIAS)
            found.bias = (side_element){array, side->dtype, offset};
        else
            found.is_masked |= !element_load(RJ_BOOL, array, offset) == (side->role == RJ_MASK);
    }
    return found;
}

quad side_value(const side_element *element, quad if_absent) {
    if (!element->array)
        return if_absent;
    return element_value(element->dtype,
                         element_load(element->dtype, element->array, element->offset));
}

/* Elements */

typedef struct {
    random_source rng;
    int kind;
    int64_t count;
    int64_t marked; /* a position */
    double level;   /* in [0, 1) */
} pattern;

static bool is_chosen(pattern *p, int64_t position) {
    const bool mostly = random_fraction(&p->rng) < 0.7;
    const bool kinds[] = {mostly,
                          mostly,
                          mostly,
                          true,
                          false,
                          position == p->marked,
                          position > p->marked,
                          position != p->marked,
                          random_one_in(&p->rng, 16)};
    return kinds[p->kind % COUNT_OF(kinds)];
}

/* docs/numerics.md promises nothing of these with negative weights. */
static bool needs_unsigned_weights(const rj_op *op) {
    for (int i = 0; i < op->stats.count; i++)
        if (op->stats.at[i] == RJ_MEAN || op->stats.at[i] == RJ_VAR || op->stats.at[i] == RJ_STD ||
            op->stats.at[i] == RJ_L2)
            return true;
    return false;
}

static long double weight_at(pattern *p, int64_t position, const element_type *type,
                             bool may_be_negative) {
    const long double unit = type->precision ? 1 : fminl(type->highest / 2, 50);
    const long double plain = unit * (0.1 + 1.9 * random_fraction(&p->rng));
    const int span = type->precision ? 2 - type->min_exponent + type->precision / 2 : 0;
    const long double far = type->precision ? ldexpl(plain, (int)(span * (2 * p->level - 1)))
                                            : type->highest * random_fraction(&p->rng);
    const long double kinds[] = {plain,
                                 1,
                                 0,
                                 random_one_in(&p->rng, 3) ? 0 : plain,
                                 position > p->marked ? far : 0,
                                 far,
                                 type->highest * (1 - random_fraction(&p->rng) / 2),
                                 position == p->marked ? plain : ldexpl(plain, -45),
                                 position == 0 ? ldexpl(plain, -45) : plain,
                                 ldexpl(plain, (int)random_between(&p->rng, -12, 12))};
    const long double size = fminl(kinds[p->kind % COUNT_OF(kinds)], type->highest);
    return may_be_negative && p->kind % 7 < 3 && random_one_in(&p->rng, 2) ? -size : size;
}

static void fill_side(trial *t, int index, random_source *rng) {
    const rj_tensor *side = &t->request.sides[index];
    const trial_side *array = &t->sides[index];
    pattern p = {.rng = {random_bits(rng)}, .count = view_count(&array->axes)};
    p.kind = (int)random_below(rng, 630);
    p.marked = random_below(rng, p.count + (p.count == 0));
    p.level = random_fraction(rng);
    cursor elements = {.axes = &array->axes};
    for (int64_t i = 0; i < p.count; i++) {
        uint64_t bits = 0;
        if (side->role == RJ_WEIGHTS || side->role == RJ_BIAS)
            bits = element_bits(side->dtype, weight_at(&p, i, &element_types[side->dtype],
                                                       !needs_unsigned_weights(&t->request.op)));
        else
            bits = is_chosen(&p, i) == (side->role == RJ_MASK);
        if (side->dtype == RJ_BOOL && bits)
            bits = (uint64_t)random_between(rng, 1, UINT8_MAX);
        element_store(side->dtype, array->plain, cursor_next(&elements), bits);
    }
}

static void poison(random_source *rng, rj_dtype dtype, void *array, int64_t offset) {
    const element_type *type = &element_types[dtype];
    const long double values[] = {NAN, INFINITY, -INFINITY, 1e30, -1e30, type->highest, 0};
    element_store(dtype, array, offset, element_bits(dtype, RANDOM_PICK(rng, values)));
}

/* An array whose elements serve several places is spared, or some places would use the poison. */
static bool is_spared(const trial *t, rj_tensor_role role) {
    for (int i = 0; i < t->request.side_count; i++)
        if (t->request.sides[i].role == role)
            return view_count(&t->sides[i].axes) < view_count(&t->in_view) ||
                   view_repeats(&t->sides[i].axes);
    return true;
}

static void poison_what_is_masked(trial *t, random_source *rng) {
    const bool spares_data = view_repeats(&t->in_view);
    const bool spares_weights = is_spared(t, RJ_WEIGHTS), spares_bias = is_spared(t, RJ_BIAS);
    side_walk walk = sides_begin(t);
    cursor starts = {.axes = &t->slices.starts}, within = {.axes = &t->slices.slice};
    const int64_t count = view_count(within.axes);
    for (int64_t left = count ? view_count(starts.axes) : 0; left > 0; left--) {
        const int64_t start = cursor_next(&starts);
        sides_next_slice(&walk);
        for (int64_t i = 0; i < count; i++) {
            const int64_t offset = start + cursor_next(&within);
            const side_elements sides = sides_next_element(&walk);
            if (sides.is_masked && !spares_data)
                poison(rng, t->request.input.dtype, t->input, offset);
            if (sides.is_masked && !spares_weights)
                poison(rng, sides.weight.dtype, sides.weight.array, sides.weight.offset);
            if (sides.is_masked && !spares_bias)
                poison(rng, sides.bias.dtype, sides.bias.array, sides.bias.offset);
        }
    }
}

void sides_fill(trial *t, uint64_t seed) {
    random_source rng = {seed};
    for (int i = 0; i < t->request.side_count; i++)
        fill_side(t, i, &rng);
    if (t->request.side_count > 0)
        poison_what_is_masked(t, &rng);
}
