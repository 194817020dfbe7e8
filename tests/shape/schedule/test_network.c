/* A network that orders every list of zeros and ones orders every list. */
#include "shape/schedule/select/network.h"
#include "tests/support/random.h"
#include "tests/support/unit.h"

/* Each bit of a wire belongs to another list. A result that is not used becomes its opposite. */
static void run(const rj_network *network, uint64_t *wires) {
    for (int i = 0; i < network->count; i++) {
        const rj_comparator c = network->comparators[i];
        const uint64_t low = wires[c.low] & wires[c.high], high = wires[c.low] | wires[c.high];
        wires[c.low] = c.uses_low ? low : ~low;
        wires[c.high] = c.uses_high ? high : ~high;
    }
}

static void check_lists(int count, uint64_t ranks, const uint64_t *lists) {
    rj_network network;
    uint64_t wires[RJ_MAX_WIRES] = {0};
    rj_network_make(count, ranks, &network);
    for (int list = 0; list < 64; list++)
        for (int wire = 0; wire < count; wire++)
            wires[wire] |= (lists[list] >> wire & 1) << list;
    run(&network, wires);
    for (int list = 0; list < 64; list++) {
        const int zeros = count - __builtin_popcountll(lists[list] & ((UINT64_C(1) << count) - 1));
        for (int rank = 0; rank < count; rank++)
            if (ranks >> rank & 1)
                assert_int_equal(wires[network.wire_of_rank[rank]] >> list & 1, rank >= zeros);
    }
}

/* All lists up to 14 wires, and as many random ones beyond. */
static void every_size_gives_the_ranks_that_are_wanted(void **state) {
    (void)state;
    random_source rng = {1};
    for (int count = 1; count <= RJ_MAX_WIRES; count++)
        for (uint64_t first = 0; first < 1 << 14; first += 64) {
            uint64_t lists[64];
            for (int list = 0; list < 64; list++)
                lists[list] = count <= 14 ? first + list : random_bits(&rng);
            check_lists(count, UINT64_MAX, lists);
            check_lists(count, UINT64_C(1) << random_below(&rng, count), lists);
        }
}

static void the_largest_fills_its_array(void **state) {
    (void)state;
    rj_network network;
    rj_network_make(RJ_MAX_WIRES, UINT64_MAX, &network);
    assert_int_equal(network.count, RJ_MAX_COMPARATORS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_gives_the_ranks_that_are_wanted),
        cmocka_unit_test(the_largest_fills_its_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
