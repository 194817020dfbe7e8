/* A small cache in front of the library, keyed on the op and the inputs as they were given. */
#include "memo.h"

#include "errors.h"
#include "operands.h"
#include "shape/op/identity.h"

#include <pthread.h>

/* The memo has 2^SET_BITS sets, and the top bits of a key's hash, which every bit of the key
 * reaches, pick one. A set holds WAYS requests. */
enum {
    SET_BITS = 7,
    WAYS = 4,
    MAX_KEY = 1 + MAX_OPERANDS * (1 + 2 * RJ_MAX_RANK) + (1 + RJ_MAX_RANK) + RJ_MAX_OP_WORDS
};

typedef struct {
    int size;
    int set;
    int64_t words[MAX_KEY];
} memo_key;

/* What a caller asks for. */
typedef struct {
    const rj_op *op;
    const rj_tensor *inputs;
    int count;
    kernel_choice choice;
    const rj_list *out_strides; /* or NULL */
} query;

static rj_context *context;
static prepared *sets[1 << SET_BITS][WAYS]; /* each with its newest entry first */
static uint64_t hits;

/* The lock guards those two and the requests' counts, where no GIL does. Its holder never waits for
 * Python, so it is free whenever Python has stopped all threads, as it does to fork. */
#ifdef Py_GIL_DISABLED
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
#define LOCK() pthread_mutex_lock(&mutex)
#define UNLOCK() pthread_mutex_unlock(&mutex)
#else
#define LOCK() (void)0
#define UNLOCK() (void)0
#endif

bool memo_init(void) {
    if (context)
        return true;
    PyObject *find = import_from("redjit._folder", "kernel_folder");
    PyObject *path = find ? PyObject_CallNoArgs(find) : NULL;
    const char *folder = path ? PyBytes_AsString(path) : NULL;
    const bool ok =
        folder &&
        succeeded(rj_context_create(&RJ_CONTEXT_OPTIONS(.kernel_folder = folder), &context));
    Py_XDECREF(path);
    Py_XDECREF(find);
    return ok;
}

rj_context *memo_context(void) {
    return context;
}

/* An operand always has its strides, so the shape and the strides have the same length. */
static int64_t *put_tensor(int64_t *at, const rj_tensor *input) {
    const int traits = (int)input->dtype | (int)input->role << 8 | input->byte_swapped << 16 |
                       input->strides_in_bytes << 17;
    at = rj_put_tag(at, traits, (uint32_t)input->shape.count);
    for (int a = 0; a < input->shape.count; a++) {
        *at++ = input->shape.at[a];
        *at++ = input->strides.at[a];
    }
    return at;
}

static void make_key(const query *asked, memo_key *key) {
    const int traits = (int)asked->choice | (asked->out_strides != NULL) << 8;
    int64_t *end = rj_put_tag(key->words, traits, (uint32_t)asked->count);
    for (int i = 0; i < asked->count; i++)
        end = put_tensor(end, &asked->inputs[i]);
    if (asked->out_strides)
        end = rj_put_list(end, 0, asked->out_strides);
    end = rj_put_op(end, asked->op);

    uint64_t hash = 0;
    for (const int64_t *word = key->words; word < end; word++)
        hash = (hash ^ (uint64_t)*word) * UINT64_C(0x9e3779b97f4a7c15);
    key->set = (int)(hash >> (64 - SET_BITS));
    key->size = (int)(end - key->words);
}

static bool compile(const query *asked, prepared *request) {
    if (asked->out_strides)
        request->layout.strides = *asked->out_strides;
    rj_options options = layout_options(&request->layout);
    options.expected_calls = request->calls;
    PyThreadState *thread = PyEval_SaveThread();
    const rj_status status = (asked->choice == EXACT_KERNEL ? rj_compile : rj_prepare)(
        context, asked->op, asked->inputs, (size_t)asked->count, &options, &request->kernel);
    PyEval_RestoreThread(thread);
    return succeeded(status);
}

static prepared *create(const memo_key *key, uint32_t calls) {
    const size_t key_bytes = (size_t)key->size * sizeof key->words[0];
    prepared *request = PyMem_Calloc(1, sizeof *request + key_bytes);
    if (!request)
        return (prepared *)PyErr_NoMemory();
    request->references = 1;
    request->calls = calls;
    request->set = key->set;
    request->key_size = key->size;
    memcpy(request->key, key->words, key_bytes);
    return request;
}

static prepared *retain(prepared *request) {
    request->references++;
    return request;
}

/* The key's place in its set, or the oldest place if it has none. */
static int way_of(prepared *const *set, const int64_t *key, int size, bool *is_there) {
    for (int way = 0; way < WAYS && set[way]; way++)
        if (set[way]->key_size == size &&
            memcmp(set[way]->key, key, (size_t)size * sizeof *key) == 0) {
            *is_there = true;
            return way;
        }
    *is_there = false;
    return WAYS - 1;
}

/* The policy does not see the calls that the memo answers. So whenever their number has doubled, it
 * is asked again, and told to expect as many more; but not while they are far too little work to
 * pay for a compile. */
static bool is_worth_asking_again(const query *asked, const prepared *known) {
    enum { MANY_CALLS = 256, MANY_ELEMENTS = 1 << 22 };
    if (asked->choice == EXACT_KERNEL || known->calls & (known->calls - 1))
        return false;
    double elements = 1;
    for (int a = 0; a < asked->inputs->shape.count; a++)
        elements *= (double)asked->inputs->shape.at[a];
    return known->calls >= MANY_CALLS ||
           known->calls * (elements + (double)known->layout.elements) >= MANY_ELEMENTS;
}

/* The request that is known, or a new one with no kernel. The key takes 9 KiB of the stack, which a
 * small thread needs back for the inference and the planning. */
__attribute__((noinline)) static prepared *recall_or_create(const query *asked) {
    memo_key key;
    make_key(asked, &key);
    prepared **set = sets[key.set];
    bool is_there;
    LOCK();
    prepared *known = set[way_of(set, key.words, key.size, &is_there)];
    const uint32_t calls = is_there ? ++known->calls : 1;
    prepared *ready = is_there && !is_worth_asking_again(asked, known) ? retain(known) : NULL;
    hits += ready != NULL;
    UNLOCK();
    return ready ? ready : create(&key, calls);
}

static prepared *prepare(const query *asked) {
    prepared *request = recall_or_create(asked);
    if (!request || request->kernel)
        return request;
    if (!layout_infer(asked->op, asked->inputs, asked->count, &request->layout) ||
        !compile(asked, request)) {
        prepared_release(request);
        return NULL;
    }
    prepared **set = sets[request->set];
    bool is_there; /* other threads have run meanwhile */
    LOCK();
    int way = way_of(set, request->key, request->key_size, &is_there);
    prepared *oldest = set[way];
    for (; way > 0; way--)
        set[way] = set[way - 1];
    set[0] = retain(request);
    UNLOCK();
    prepared_release(oldest);
    return request;
}

prepared *memo_prepare(const rj_op *op, const rj_tensor *inputs, int count, kernel_choice choice) {
    return prepare(&(query){op, inputs, count, choice, NULL});
}

prepared *memo_prepare_strided(const rj_op *op, const rj_tensor *inputs, int count,
                               const rj_list *out_strides) {
    return prepare(&(query){op, inputs, count, BY_POLICY, out_strides});
}

void prepared_release(prepared *request) {
    LOCK();
    const bool is_last = request && --request->references == 0;
    UNLOCK();
    if (!is_last)
        return;
    rj_kernel_release(request->kernel);
    PyMem_Free(request);
}

bool memo_cache_info(rj_cache_info *info) {
    if (!succeeded(rj_context_cache_info(context, info)))
        return false;
    LOCK();
    info->hits += hits;
    UNLOCK();
    return true;
}
