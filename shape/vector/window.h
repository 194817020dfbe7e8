/* How to fill a vector from memory at constant offsets, without a gather instruction. A window is
 * one plain load of neighbouring elements, and a shuffle then picks the lanes from a few of them.
 * To get elements 0, 2, 4 and 6, load the windows 0-3 and 3-6, and pick places 0, 2, 5 and 7. The
 * second window starts at 3 and not 4, since element 7 may lie beyond the array. */
#ifndef RJ_SHAPE_VECTOR_WINDOW_H
#define RJ_SHAPE_VECTOR_WINDOW_H

#include "shape/target/tuning.h"

/* The address of each row takes a register. */
enum { RJ_MAX_WIDTH = RJ_MAX_VECTOR_BYTES, RJ_MAX_ROWS = 8 };

/* What a vector is to hold. Offsets are in elements, from the start of the lane's row. There is
 * only row 0, unless a flexible kernel learns at run time where its rows lie. Nothing outside
 * [low, high] of a row may be read. */
typedef struct {
    int width; /* a power of two, of at most one register */
    int element_bytes;
    int64_t low;
    int64_t high;
    int64_t offsets[RJ_MAX_WIDTH];
    uint8_t rows[RJ_MAX_WIDTH];
    bool counts_bytes; /* in the offsets, for elements that are packed; each is then a window */
} rj_gather;

/* How it is loaded. */
typedef struct {
    int width;  /* of the vector */
    int length; /* of each window, in elements; a power of two */
    int count;
    int64_t starts[RJ_MAX_WIDTH];
    uint8_t rows[RJ_MAX_WIDTH];
    int picks[RJ_MAX_WIDTH]; /* each lane's place in the windows, laid end to end */
    bool counts_bytes;       /* in the starts */
    double cost;
} rj_windows;

/* The cheapest windows, of all lengths. */
rj_windows rj_choose_windows(const rj_gather *gather, const rj_tuning *tuning);

#endif
