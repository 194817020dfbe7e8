/* Sorts lists of wires. The halves are sorted one after the other, so that few keys are in use at
 * a time. */
#include "shape/schedule/select/network.h"

typedef struct {
    int count;
    uint8_t at[RJ_MAX_WIRES];
} wire_list;

static void append(wire_list *list, uint8_t wire) {
    list->at[list->count++] = wire;
}

static wire_list every_other(const wire_list *list, int first) {
    wire_list taken = {0};
    for (int i = first; i < list->count; i += 2)
        append(&taken, list->at[i]);
    return taken;
}

static void compare(rj_network *network, uint8_t low, uint8_t high) {
    network->comparators[network->count++] = (rj_comparator){.low = low, .high = high};
}

/* Once the even places of both lists are merged, and the odd ones too, no key is more than one
 * place from its own. */
static wire_list merge(rj_network *network, wire_list a, wire_list b) {
    if (a.count == 0 || b.count == 0)
        return a.count ? a : b;
    if (a.count == 1 && b.count == 1) {
        compare(network, a.at[0], b.at[0]);
        append(&a, b.at[0]);
        return a;
    }
    const wire_list even = merge(network, every_other(&a, 0), every_other(&b, 0));
    const wire_list odd = merge(network, every_other(&a, 1), every_other(&b, 1));
    wire_list merged = {0};
    for (int i = 0; i < even.count; i++) {
        append(&merged, even.at[i]);
        if (i < odd.count)
            append(&merged, odd.at[i]);
        if (i < odd.count && i + 1 < even.count)
            compare(network, odd.at[i], even.at[i + 1]);
    }
    return merged;
}

static wire_list sort(rj_network *network, int first, int count) {
    if (count == 1)
        return (wire_list){1, {(uint8_t)first}};
    const wire_list low = sort(network, first, count / 2);
    return merge(network, low, sort(network, first + count / 2, count - count / 2));
}

void rj_network_make(int wires, uint64_t ranks, rj_network *network) {
    network->count = 0;
    const wire_list sorted = sort(network, 0, wires);
    bool is_used[RJ_MAX_WIRES];
    for (int rank = 0; rank < wires; rank++) {
        network->wire_of_rank[rank] = sorted.at[rank];
        is_used[sorted.at[rank]] = ranks >> rank & 1;
    }
    for (int i = network->count - 1; i >= 0; i--) {
        rj_comparator *c = &network->comparators[i];
        c->uses_low = is_used[c->low];
        c->uses_high = is_used[c->high];
        is_used[c->low] = is_used[c->high] = c->uses_low || c->uses_high;
    }
}
