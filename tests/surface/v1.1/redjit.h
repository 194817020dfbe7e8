/* Compiles reductions, normalisations, quantiles and tile, for one exact shape or for many, and
 * runs them. */
#ifndef REDJIT_H
#define REDJIT_H

#include "redjit_shape.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Contexts */

/* Owns a cache of kernels. Any number of threads may use one at once. */
typedef struct rj_context rj_context;

typedef struct rj_context_options {
    size_t size;        /* sizeof(rj_context_options); RJ_CONTEXT_OPTIONS sets it */
    size_t max_kernels; /* 0: 4096 */
    size_t max_bytes;   /* of mapped code and data; 0: 64 MiB */
    /* The path of a folder that keeps compiled kernels between processes; NULL or "": none. It is
     * made when first needed. One that cannot be used, or that others can write to, is passed over.
     */
    const char *kernel_folder;
    size_t max_folder_bytes; /* 0: 128 MiB */
} rj_context_options;

#define RJ_CONTEXT_OPTIONS(...) RJ_SIZED(rj_context_options, __VA_ARGS__)

/* `options` may be NULL. The caller destroys the context. */
RJ_API rj_status rj_context_create(const rj_context_options *options, rj_context **context);
/* No other call may be using the context. Kernels that are still held keep working. Takes NULL. */
RJ_API void rj_context_destroy(rj_context *context);

typedef struct rj_cache_info {
    size_t size; /* sizeof(rj_cache_info); RJ_CACHE_INFO sets it */
    uint64_t hits;
    uint64_t misses; /* compiles + folder_loads + stock_hits */
    uint64_t evictions;
    size_t kernels;
    size_t bytes;
    size_t max_kernels;
    size_t max_bytes;
    /* Where each kernel that was not in memory came from. Its later uses are hits. */
    uint64_t compiles; /* failed ones too */
    uint64_t folder_loads;
    uint64_t stock_hits;
} rj_cache_info;

#define RJ_CACHE_INFO() RJ_SIZED(rj_cache_info, )

RJ_API rj_status rj_context_cache_info(rj_context *context, rj_cache_info *info);

/* Compiling */

/* Immutable, so any number of threads may use one at once. Equal work shares one kernel. */
typedef struct rj_kernel rj_kernel;

typedef struct rj_options {
    size_t size; /* sizeof(rj_options); RJ_OPTIONS sets it */
    /* NULL or "native": the host. rj_compile follows a named CPU's schedule, and leaves out the
     * instructions that the host lacks. */
    const char *cpu;
    /* In elements; unset: dense in C order. They are for every output but a normalisation's
     * statistics, which are always dense. */
    rj_list out_strides;
    const char *symbol; /* for rj_dump: the function's name, a C identifier; NULL: the kernel's */
    /* The kernel takes a shape with each call. The inputs' extents and strides may then be
     * RJ_UNKNOWN, and so may the extents of a broadcast's shape. An unknown extent of a mask or of
     * weights is that of the data. */
    bool flexible;
    /* For rj_compile, rj_prepare and rj_run: neither compile nor wait for a compile. A kernel
     * that is not in memory, in stock or in the kernel folder gives RJ_ERROR_NOT_COMPILED. */
    bool no_compile;
    /* For tuning an exact reduction: the schedule that the cost model ranks this many places behind
     * its own choice. Beyond the last, the call gives RJ_ERROR_LIMIT. */
    uint16_t candidate;
    /* For rj_prepare and rj_run: how often this very request will come; 0: not known. If that pays
     * for a compile, it gets a kernel of its own at once, which is faster and has the same bits. */
    uint32_t expected_calls;
    /* For rj_dump: the name of a second function, which does the same work on the caller's threads;
     * NULL: there is none. The header declares it. */
    const char *parallel_symbol;
} rj_options;

#define RJ_OPTIONS(...) RJ_SIZED(rj_options, __VA_ARGS__)

/* Finds the request's kernel in the cache, or compiles it. `options` may be NULL. The caller
 * releases the kernel; on failure `*kernel` is NULL. No argument is kept. */
RJ_API rj_status rj_compile(rj_context *context, const rj_op *op, const rj_tensor *inputs,
                            size_t input_count, const rj_options *options, rj_kernel **kernel);
/* Adds a reference, which needs a release of its own. Returns `kernel`. */
RJ_API rj_kernel *rj_kernel_retain(rj_kernel *kernel);
/* Takes NULL. */
RJ_API void rj_kernel_release(rj_kernel *kernel);

/* These give NULL or 0 for a NULL kernel. Strings live as long as the kernel is held. */
RJ_API const char *rj_kernel_name(const rj_kernel *kernel); /* rj_var_mean_f32_row_<hash> */
RJ_API const char *rj_kernel_form(const rj_kernel *kernel); /* "row", "narrow column", ... */
RJ_API uint64_t rj_kernel_hash(const rj_kernel *kernel);    /* of the plan and the CPU */
RJ_API size_t rj_kernel_code_size(const rj_kernel *kernel); /* bytes of its object file */

/* Running */

/* `inputs` has the data, and then any masks, weights and bias in the order of their tensors. Each
 * pointer is to the element whose indices are all 0. Outputs are aligned for their types, and
 * overlap neither each other nor an input. But a normalisation works in place, if its result has
 * the address, the element size and the strides of its data. */
typedef void (*rj_function)(const void *const *inputs, void *const *outputs);

/* The kernel itself: one thread, reentrant, no allocation, at most 64 KiB of stack. Valid while
 * the kernel is held, whatever the cache evicts. NULL for a flexible kernel. */
RJ_API rj_function rj_kernel_function(const rj_kernel *kernel);

/* `shape` has an extent for each axis of the data, or for a broadcast of the output. `strides` has
 * the strides of each input that was compiled with some, one input after another, and may be NULL
 * if none was unknown. Only the entries that were unknown are read, and nothing is checked. */
typedef void (*rj_flexible_function)(const void *const *inputs, void *const *outputs,
                                     const int64_t *shape, const int64_t *strides);

/* As rj_kernel_function, for a flexible kernel. NULL for an exact one. */
RJ_API rj_flexible_function rj_kernel_flexible_function(const rj_kernel *kernel);

typedef void (*rj_task)(void *work, int64_t index);
/* Calls task(work, i) once for each i in [0, count), on any threads, and returns after the last.
 * A task takes up to 64 KiB of stack. It runs in the floating-point mode of the run's caller, and
 * then gives its thread's own mode back. */
typedef void (*rj_parallel_for)(void *user, int64_t count, rj_task task, void *work);

/* `parallel_for` is called only for work that gets two threads or more. Set `threads` with it:
 * rj_default_threads() is 1 under OMP_NUM_THREADS=1, and then it is never called. */
typedef struct rj_run_options {
    size_t size;                  /* sizeof(rj_run_options); RJ_RUN_OPTIONS sets it */
    int32_t threads;              /* the most to use; 0: rj_default_threads() */
    rj_parallel_for parallel_for; /* NULL: OpenMP's */
    void *user;                   /* passed to parallel_for */
    void *scratch;                /* of any alignment; NULL: allocated if needed */
    size_t scratch_size;
    /* For a flexible kernel alone, as in rj_flexible_function. Here they are checked. */
    rj_list shape;
    rj_list strides;
} rj_run_options;

#define RJ_RUN_OPTIONS(...) RJ_SIZED(rj_run_options, __VA_ARGS__)

/* OpenMP's thread count, or 1 in a build without it. A container's CPU quota caps it, unless
 * OMP_NUM_THREADS or omp_set_num_threads has set a count. */
RJ_API int32_t rj_default_threads(void);
/* Bytes of scratch with which rj_kernel_run allocates nothing, at any thread count and shape. A run
 * that is given scratch or a parallel_for stays on the caller's stack, and takes up to 64 KiB of
 * it. */
RJ_API size_t rj_kernel_scratch_size(const rj_kernel *kernel);
/* The function's work on threads, with the same bits. Small work stays on the caller's thread.
 * `options` may be NULL. A data pointer may be NULL only if its array is empty. A normalisation's
 * outputs are checked for overlap. */
RJ_API rj_status rj_kernel_run(const rj_kernel *kernel, const void *const *inputs,
                               size_t input_count, void *const *outputs, size_t output_count,
                               const rj_run_options *options);

/* One call, for shapes that keep changing */

/* Runs a request once, with a kernel that many shapes share. The commonest are built in, and a
 * stream of different shapes compiles only a few others. A request that keeps coming gets
 * a kernel of its own in the end, with the same bits. `data` has a pointer for each input, but a
 * constant's is not read. Both options may be NULL. If scratch is given and is too small, the call
 * allocates its own. */
RJ_API rj_status rj_run(rj_context *context, const rj_op *op, const rj_tensor *inputs,
                        const void *const *data, size_t input_count, void *const *outputs,
                        size_t output_count, const rj_options *options,
                        const rj_run_options *run_options);

/* Makes rj_run's choice ahead of time. It is called as rj_compile is, and rj_kernel_run then gives
 * the bits that rj_run gives. The kernel has no function pointer. */
RJ_API rj_status rj_prepare(rj_context *context, const rj_op *op, const rj_tensor *inputs,
                            size_t input_count, const rj_options *options, rj_kernel **kernel);

/* Accumulators */

/* Reduces an array that arrives in batches. One thread at a time may change it; any number may
 * read it. A call that fails leaves it as it was. */
typedef struct rj_accumulator rj_accumulator;

/* `inputs` describes the whole array, whose reduced extents may be RJ_UNKNOWN; how it lies is not
 * used. If there are to be weights, one more input gives their type. `options` may be NULL. The
 * caller destroys the accumulator, which may outlive `context`. */
RJ_API rj_status rj_accumulator_create(rj_context *context, const rj_op *op,
                                       const rj_tensor *inputs, size_t input_count,
                                       const rj_options *options, rj_accumulator **accumulator);
/* Takes NULL. */
RJ_API void rj_accumulator_destroy(rj_accumulator *accumulator);

/* Adds a batch, which has the array's type and kept extents. `offset` has the batch's start along
 * each reduced axis, in rising order of axis. If it is NULL or unset, the batch follows all before
 * it along the first reduced axis, and spans the others. It must lie inside the known extents.
 * After the batch come its weights, if the accumulator has some, and any masks; those broadcast to
 * the batch. `options` may be NULL. */
RJ_API rj_status rj_accumulator_update(rj_accumulator *accumulator, const rj_tensor *batches,
                                       const void *const *data, size_t input_count,
                                       const rj_list *offset, const rj_run_options *options);
/* Adds all that `other` has seen, which needs the same request and may be the accumulator itself.
 * If neither has been given an offset, that follows the accumulator's own batches. */
RJ_API rj_status rj_accumulator_merge(rj_accumulator *accumulator, const rj_accumulator *other);

/* The elements that each output has seen, used or not; 0 for NULL. */
RJ_API int64_t rj_accumulator_count(const rj_accumulator *accumulator);
/* Copy out the op and an input's description, into a struct whose size is set. Input 0 is the whole
 * array, and input 1, if there are weights, a scalar of their type. Axes that a second input gave
 * are in the op. */
RJ_API rj_status rj_accumulator_op(const rj_accumulator *accumulator, rj_op *op);
RJ_API rj_status rj_accumulator_input(const rj_accumulator *accumulator, size_t index,
                                      rj_tensor *input);
/* The types and the shape of the results. */
RJ_API rj_status rj_accumulator_infer(const rj_accumulator *accumulator, rj_inference *inference);
/* Writes the results so far, dense in C order. */
RJ_API rj_status rj_accumulator_read(const rj_accumulator *accumulator, void *const *outputs,
                                     size_t output_count);

/* The state as bytes, which any later release reads on any CPU. Free `*data` with rj_free. */
RJ_API rj_status rj_accumulator_save(const rj_accumulator *accumulator, void **data, size_t *size);
/* Makes an accumulator from a saved state. `options` may be NULL. */
RJ_API rj_status rj_accumulator_load(rj_context *context, const void *data, size_t size,
                                     const rj_options *options, rj_accumulator **accumulator);

/* Looking inside */

typedef enum rj_stage {
    RJ_STAGE_PLAN = 0, /* the plan and its schedule */
    RJ_STAGE_IR = 1,
    RJ_STAGE_OPTIMIZED_IR = 2,
    RJ_STAGE_ASSEMBLY = 3,
    RJ_STAGE_OBJECT = 4, /* a relocatable ELF object */
    RJ_STAGE_DOT = 5,    /* the op and its loop nest, for Graphviz */
    RJ_STAGE_HEADER = 6  /* a C header for the object */
} rj_stage;

/* One stage of a compile, for any known CPU. `*data` ends with a 0 byte that `*size` leaves out;
 * the caller frees it with rj_free. `options` and `size` may be NULL. Safe on any thread. */
RJ_API rj_status rj_dump(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                         const rj_options *options, rj_stage stage, char **data, size_t *size);
/* Takes NULL. */
RJ_API void rj_free(void *data);

/* The host's CPU as LLVM names it. Static. */
RJ_API const char *rj_host_cpu(void);

#ifdef __cplusplus
}
#endif

#endif
