/* The door to the compiler: a plan goes in, and linked code or a dump comes out. Nothing here shows
 * a type of LLVM's, so runtime/ builds without its headers. */
#ifndef RJ_JIT_JIT_H
#define RJ_JIT_JIT_H

#include "jit/entries/call.h"
#include "jit/export/header.h"
#include "jit/llvm/host.h"
#include "jit/load/pages.h"
#include "jit/name.h"
#include "shape/plan/plan.h"

/* A linked kernel. */
typedef struct {
    /* An exact kernel has these, */
    rj_function function;
    rj_pieces pieces;
    int64_t max_threads; /* 1 for small work; the pieces' entries may then be NULL */
    /* and a flexible one these. */
    rj_flexible_function flexible_function;
    rj_measure measure;

    char name[RJ_NAME_SIZE];
    const char *form;
    size_t object_size;
    rj_pages pages; /* none for a stock kernel */
} rj_code;

/* A kernel that is compiled and not linked: its object, and what its schedule says of threads. It
 * holds no address, so another process of the same build can link it. */
typedef struct {
    char *bytes; /* from malloc */
    size_t size;
} rj_image;

/* The target must be one that runs on the host. Only a twin has a use for `model_tuning`. */
rj_status rj_jit_compile(const rj_plan *plan, const rj_target *target,
                         const rj_tuning *model_tuning, rj_image *image);
/* Sets the code's name and form. */
void rj_jit_name(const rj_plan *plan, const rj_target *target, rj_code *code);
/* Trusts the image to be that of the plan and the target. The caller frees the code's pages. */
rj_status rj_jit_load(const rj_plan *plan, const rj_target *target, const rj_image *image,
                      bool writes_perf_map, rj_code *code);

/* `*data` comes from malloc, and ends with a 0 byte that `*size` leaves out. */
rj_status rj_jit_dump(const rj_origin *origin, const rj_plan *plan, const rj_target *target,
                      rj_stage stage, char **data, size_t *size);

#endif
