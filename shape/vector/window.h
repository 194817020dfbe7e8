/* How to fill a vector from memory at constant offsets: load a few windows, and pick from them. */
#ifndef RJ_SHAPE_VECTOR_WINDOW_H
#define RJ_SHAPE_VECTOR_WINDOW_H

#include "shape/target/tuning.h"

enum { RJ_MAX_WIDTH = RJ_MAX_VECTOR_BYTES };

/* Offsets are in elements. Nothing outside [low, high] may be read. */
typedef struct {
    int width; /* a power of two, of at most one register */
    int element_bytes;
    int64_t low;
    int64_t high;
    int64_t offsets[RJ_MAX_WIDTH];
} rj_gather;

typedef struct {
    int length; /* of each window, in elements; a power of two */
    int count;
    int64_t starts[RJ_MAX_WIDTH];
    int picks[RJ_MAX_WIDTH]; /* each lane's place in the windows, laid end to end */
    double cost;
} rj_windows;

rj_windows rj_choose_windows(const rj_gather *gather, const rj_tuning *tuning);

#endif
