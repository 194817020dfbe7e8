/* A kernel's life from compile to last release, and the public functions that describe it. */
#include "runtime/cache/kernel.h"

#include "runtime/code/stock.h"
#include "runtime/process/shelter.h"
#include "shape/base/error.h"

#include <stdlib.h>
#include <string.h>

rj_kernel *rj_kernel_create(const rj_key *key) {
    const rj_plan *plan = &key->plan;
    rj_kernel *kernel = calloc(1, sizeof *kernel + rj_plan_size(plan));
    if (!kernel)
        return NULL;
    atomic_init(&kernel->references, 1);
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
    const rj_loading *how;
    bool may_compile;
} load_request;

static rj_status find_image(const load_request *request, rj_image *image) {
    const rj_key *key = request->key;
    const rj_folder *folder = request->how->folder;
    if (folder && rj_folder_load(folder, key, image)) {
        request->kernel->source = RJ_FROM_FOLDER;
        return RJ_OK;
    }
    if (!request->may_compile)
        return rj_kernel_not_compiled();
    RJ_TRY(rj_jit_compile(&key->plan, key->target, key->model_tuning, image));
    if (folder)
        rj_folder_store(folder, key, image);
    return RJ_OK;
}

static rj_status load(void *argument) {
    const load_request *request = argument;
    rj_image image;
    RJ_TRY(find_image(request, &image));
    const rj_status status = rj_jit_load(&request->key->plan, request->key->target, &image,
                                         request->how->writes_perf_map, &request->kernel->code);
    free(image.bytes);
    return status;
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

void rj_kernel_load(rj_kernel *kernel, const rj_key *key, const rj_loading *how, bool may_compile) {
    kernel->status = rj_shelter(load, &(load_request){kernel, key, how, may_compile});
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

void rj_kernel_release(rj_kernel *kernel) {
    if (!kernel || atomic_fetch_sub(&kernel->references, 1) > 1)
        return;
    if (kernel->base)
        rj_kernel_release(kernel->base);
    else
        rj_pages_free(kernel->code.pages);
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
