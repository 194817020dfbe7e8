/* A kernel's life from compile to last release, and the public functions that describe it. */
#include "runtime/cache/kernel.h"

#include "runtime/code/stock.h"
#include "runtime/process/fork.h"
#include "runtime/process/shelter.h"
#include "shape/base/error.h"

#include <stdlib.h>
#include <string.h>

rj_kernel *rj_kernel_create(const rj_key *key, rj_shared_linker *linker) {
    const rj_plan *plan = &key->plan;
    rj_kernel *kernel = calloc(1, sizeof *kernel + rj_plan_size(plan));
    if (!kernel)
        return NULL;
    atomic_init(&kernel->references, 1);
    kernel->linker = rj_shared_linker_retain(linker);
    kernel->size = (rj_call_size){plan->outputs, plan->count};
    kernel->target = key->target;
    kernel->hash = key->hash;
    kernel->plan_size = rj_plan_size(plan);
    memcpy(kernel->plan, plan, kernel->plan_size);
    return kernel;
}

bool rj_kernel_has_key(const rj_kernel *kernel, const rj_key *key) {
    return kernel->hash == key->hash && kernel->target == key->target &&
           kernel->plan_size == rj_plan_size(&key->plan) &&
           memcmp(kernel->plan, (const unsigned char *)&key->plan, kernel->plan_size) == 0;
}

typedef struct {
    rj_kernel *kernel;
    const rj_key *key;
    const rj_folder *folder;
    bool may_compile;
} link_request;

/* Frees the image. */
static rj_status link_image(rj_kernel *kernel, const rj_key *key, rj_image *image) {
    rj_status status = rj_shared_linker_start(kernel->linker);
    if (status == RJ_OK)
        status = rj_jit_link(kernel->linker->jit, &key->plan, key->target, image, &kernel->code);
    free(image->bytes);
    return status;
}

static rj_status load_or_compile(void *argument) {
    const link_request *request = argument;
    const rj_key *key = request->key;
    rj_image image;
    if (request->folder && rj_folder_load(request->folder, key, &image)) {
        request->kernel->source = RJ_FROM_FOLDER;
        return link_image(request->kernel, key, &image);
    }
    if (!request->may_compile)
        return rj_kernel_not_compiled();
    RJ_TRY(rj_jit_compile(&key->plan, key->target, key->model_tuning, &image));
    if (request->folder)
        rj_folder_store(request->folder, key, &image);
    return link_image(request->kernel, key, &image);
}

rj_status rj_kernel_not_compiled(void) {
    return rj_fail(RJ_ERROR_NOT_COMPILED,
                   "the kernel is not compiled yet, and options.no_compile is set");
}

bool rj_kernel_take_from_stock(rj_kernel *kernel, const rj_key *key) {
    const rj_stock_kernel *stock = rj_stock_find(key);
    if (!stock)
        return false;
    kernel->source = RJ_FROM_STOCK;
    kernel->code = (rj_code){.flexible_function = stock->function,
                             .measure = stock->measure,
                             .object_size = stock->object_size};
    rj_jit_name(&key->plan, key->target, &kernel->code);
    return true;
}

void rj_kernel_link(rj_kernel *kernel, const rj_key *key, const rj_folder *folder,
                    bool may_compile) {
    kernel->status = rj_shelter(load_or_compile, &(link_request){kernel, key, folder, may_compile});
    if (kernel->status != RJ_OK)
        kernel->error = strdup(rj_last_error());
}

rj_status rj_kernel_outcome(const rj_kernel *kernel) {
    if (kernel->status == RJ_OK)
        return RJ_OK;
    return rj_fail(kernel->status, "%s",
                   kernel->error ? kernel->error : "the compile failed, with no memory to say why");
}

rj_kernel *rj_kernel_retain(rj_kernel *kernel) {
    if (kernel)
        atomic_fetch_add_explicit(&kernel->references, 1, memory_order_relaxed);
    return kernel;
}

static rj_status free_code(void *argument) {
    rj_kernel *kernel = argument;
    rj_jit_free(kernel->linker->jit, &kernel->code);
    return RJ_OK;
}

void rj_kernel_release(rj_kernel *kernel) {
    if (!kernel || atomic_fetch_sub(&kernel->references, 1) > 1)
        return;
    if (kernel->base) {
        rj_kernel_release(kernel->base);
    } else if (kernel->status == RJ_OK && kernel->source != RJ_FROM_STOCK) {
        rj_gate_enter();
        rj_shelter_cleanup(free_code, kernel);
        rj_gate_leave();
    }
    rj_shared_linker_release(kernel->linker);
    free(kernel->error);
    free(kernel);
}

rj_function rj_kernel_function(const rj_kernel *kernel) {
    return kernel && !kernel->base ? kernel->code.function : NULL;
}

rj_flexible_function rj_kernel_flexible_function(const rj_kernel *kernel) {
    return kernel ? kernel->code.flexible_function : NULL;
}

const char *rj_kernel_name(const rj_kernel *kernel) {
    return kernel ? kernel->code.name : NULL;
}

const char *rj_kernel_form(const rj_kernel *kernel) {
    return kernel ? kernel->code.form : NULL;
}

uint64_t rj_kernel_hash(const rj_kernel *kernel) {
    return kernel ? kernel->hash : 0;
}

size_t rj_kernel_code_size(const rj_kernel *kernel) {
    return kernel ? kernel->code.object_size : 0;
}
