/* A copy's panel is its straight-line code: a box of elements, gathered into vectors and stored. */
#ifndef RJ_SCHEDULE_COPY_PANEL_H
#define RJ_SCHEDULE_COPY_PANEL_H

#include "shape/plan/plan.h"
#include "shape/vector/window.h"

/* As many as the smallest register file holds. */
enum { RJ_MAX_STORES = 16 };

/* The box's elements are numbered in the order of the output. */
typedef struct {
    int first;   /* element */
    int vector;  /* the first store that holds the same values, which may be this one */
    int64_t out; /* offset, in elements */
} rj_copy_store;

typedef struct {
    int extents[RJ_MAX_LOOPS]; /* of the box, along each loop of the plan */
    int elements;
    int element_bytes;
    int width; /* lanes of every store */
    /* The vectors are loaded along the source, and transposed in squares of `store_count`. */
    bool transposes;
    int store_count;
    rj_copy_store stores[RJ_MAX_STORES];
    double load_cost; /* with the shuffles */
    double store_cost;
    /* Buffers take the place of the vectors and their stores: see staging.h. */
    bool is_staged;
    struct {
        int buffer_bytes;
        int ordered;   /* so many loops lie in the buffer as they do in the output */
        bool fetches;  /* or else the first stage is left out */
        bool regroups; /* that stage puts the source's rows in the order of the output */
    } staging;
} rj_copy_panel;

typedef enum {
    RJ_COPY_FETCH,   /* from the source to a buffer with the same rows */
    RJ_COPY_REORDER, /* from there, or from the source, to a buffer with the rows of the output */
    RJ_COPY_WRITE,   /* from there to the output */
    RJ_COPY_STAGES
} rj_copy_stage;

static inline rj_copy_stage rj_first_stage(const rj_copy_panel *panel) {
    return panel->staging.fetches ? RJ_COPY_FETCH : RJ_COPY_REORDER;
}

/* For each element copied, with the loops around the panel. */
double rj_copy_panel_cost(const rj_copy_panel *panel, const rj_plan *plan);
/* The cheapest panel that fits the registers. */
rj_copy_panel rj_copy_panel_choose(const rj_plan *plan, const rj_tuning *tuning);

/* What to load for a store's vector, from the address of the panel's first element. */
rj_gather rj_copy_panel_gather(const rj_copy_panel *panel, const rj_plan *plan, int store);

#endif
