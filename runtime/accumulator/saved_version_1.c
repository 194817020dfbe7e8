/* Converts the arrays of a state that release 1.0 saved to today's layout. */
#include "runtime/accumulator/saved_version_1.h"

#include <math.h>
#include <string.h>

void rj_version_1_layout(const rj_accumulation *accumulation, rj_state_layout *layout) {
    rj_plan plan;
    rj_numerics numerics;
    rj_accumulation_plan_merge(accumulation, &plan);
    rj_numerics_make_version_1(&plan, &numerics);
    rj_state_layout_of(&numerics, accumulation->outputs, layout);
}

/* Version 1 kept a product as one double. Now 12 is a fraction, 1.5, and an exponent, 3. */
static void take_products_apart(const rj_accumulation *accumulation, unsigned char *states) {
    double *fractions =
        (double *)(states + rj_find_state_array(&accumulation->layout, RJ_TALLY_PRODUCT, 0)->start);
    int64_t *exponents =
        (int64_t *)(states +
                    rj_find_state_array(&accumulation->layout, RJ_TALLY_PRODUCT, 1)->start);
    for (int64_t i = 0; i < accumulation->outputs; i++) {
        if (!isfinite(fractions[i]) || fractions[i] == 0)
            continue;
        exponents[i] = ilogb(fractions[i]);
        fractions[i] = scalbn(fractions[i], (int)-exponents[i]);
    }
}

/* An integer variance now keeps exact sums beside its moments. A sum that version 1 lacked stays 0,
 * and one that was narrower then has only its low bits. The finish notices that such sums do not
 * match the moments, and then uses the moments alone. */
void rj_migrate_version_1(const rj_accumulation *accumulation, const unsigned char *saved,
                          unsigned char *states) {
    rj_state_layout old;
    rj_version_1_layout(accumulation, &old);
    for (const rj_state_array *from = old.arrays; from < old.arrays + old.count; from++) {
        /* Every array of version 1 is still there, and none has become narrower. */
        const rj_state_array *to =
            rj_find_state_array(&accumulation->layout, from->tally, from->field);
        for (int64_t i = 0; i < accumulation->outputs; i++, saved += from->bytes)
            memcpy(states + to->start + i * to->bytes, saved, (size_t)from->bytes);
        if (from->tally == RJ_TALLY_PRODUCT)
            take_products_apart(accumulation, states);
    }
}
