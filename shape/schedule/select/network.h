/* A comparison network for a few keys: Batcher's odd-even merge sort, less the comparisons that no
 * wanted rank depends on. Each key starts on a wire of its own. */
#ifndef RJ_SHAPE_SCHEDULE_SELECT_NETWORK_H
#define RJ_SHAPE_SCHEDULE_SELECT_NETWORK_H

#include <stdbool.h>
#include <stdint.h>

enum { RJ_MAX_WIRES = 32, RJ_MAX_COMPARATORS = 191 /* of that many wires */ };

/* Puts the lesser of two wires' keys on `low`, and the greater on `high`, as far as they are used.
 */
typedef struct {
    uint8_t low;
    uint8_t high;
    bool uses_low;
    bool uses_high;
} rj_comparator;

typedef struct {
    int count;
    rj_comparator comparators[RJ_MAX_COMPARATORS];
    uint8_t wire_of_rank[RJ_MAX_WIRES];
} rj_network;

/* `ranks` has a bit for each rank that is wanted. */
void rj_network_make(int wires, uint64_t ranks, rj_network *network);

#endif
