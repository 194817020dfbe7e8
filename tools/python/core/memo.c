#include "memo.h"

#include "errors.h"

enum { SET_BITS = 7, WAYS = 4, MAX_KEY = 8 + RJ_MAX_OUTPUTS + 4 * RJ_MAX_RANK };

typedef struct {
    int size;
    uint64_t hash;
    int64_t words[MAX_KEY];
} memo_key;

static rj_context *context;
static prepared *sets[1 << SET_BITS][WAYS]; /* each with its newest entry first */
static uint64_t hits;

bool memo_init(void) {
    return context || succeeded(rj_context_create(NULL, &context));
}

rj_context *memo_context(void) {
    return context;
}

static inline void add_word(memo_key *key, int64_t word) {
    key->words[key->size++] = word;
    key->hash = (key->hash ^ key->hash >> 32 ^ (uint64_t)word) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline void add_list(memo_key *key, const rj_list *list) {
    add_word(key, list->count << 1 | list->set);
    for (int i = 0; i < list->count; i++)
        add_word(key, list->at[i]);
}

/* Holds every attribute that attributes_read can set. */
static void make_key(const rj_op *op, const rj_tensor *input, memo_key *key) {
    const uint8_t small[sizeof(int64_t)] = {
        op->kind,     op->stats.count,
        op->keepdims, op->out_dtype,
        op->dialect,  input->dtype,
        op->skip_nan, op->last_index | op->noop_with_empty_axes << 1 | op->correction.set << 2};
    int64_t packed, correction;
    memcpy(&packed, small, sizeof packed);
    memcpy(&correction, &op->correction.value, sizeof correction);

    key->size = 0;
    key->hash = 0;
    add_word(key, packed);
    add_word(key, correction);
    for (int i = 0; i < op->stats.count; i++)
        add_word(key, op->stats.at[i]);
    add_list(key, &op->axes);
    add_list(key, &op->multiples);
    add_list(key, &input->shape);
    add_list(key, &input->strides);
}

static bool compile(const rj_op *op, const rj_tensor *input, prepared *request) {
    const rj_options options = layout_options(&request->layout);
    PyThreadState *thread = PyEval_SaveThread();
    const rj_status status = rj_compile(context, op, input, 1, &options, &request->kernel);
    PyEval_RestoreThread(thread);
    return succeeded(status);
}

static prepared *prepare_anew(const rj_op *op, const rj_tensor *input, const memo_key *key) {
    const size_t key_bytes = (size_t)key->size * sizeof key->words[0];
    prepared *request = PyMem_Calloc(1, sizeof *request + key_bytes);
    if (!request)
        return (prepared *)PyErr_NoMemory();
    request->references = 1;
    request->key_size = key->size;
    memcpy(request->key, key->words, key_bytes);
    if (layout_infer(op, input, &request->layout) && compile(op, input, request))
        return request;
    prepared_release(request);
    return NULL;
}

static prepared *retain(prepared *request) {
    request->references++;
    return request;
}

prepared *memo_prepare(const rj_op *op, const rj_tensor *input) {
    memo_key key;
    make_key(op, input, &key);
    prepared **set = sets[key.hash >> (64 - SET_BITS)];
    for (int way = 0; way < WAYS && set[way]; way++)
        if (set[way]->key_size == key.size &&
            memcmp(set[way]->key, key.words, (size_t)key.size * sizeof key.words[0]) == 0) {
            hits++;
            return retain(set[way]);
        }

    prepared *request = prepare_anew(op, input, &key);
    if (!request)
        return NULL;
    prepared_release(set[WAYS - 1]);
    for (int way = WAYS - 1; way > 0; way--)
        set[way] = set[way - 1];
    return set[0] = retain(request);
}

void prepared_release(prepared *request) {
    if (!request || --request->references > 0)
        return;
    rj_kernel_release(request->kernel);
    PyMem_Free(request);
}

bool memo_cache_info(rj_cache_info *info) {
    if (!succeeded(rj_context_cache_info(context, info)))
        return false;
    info->hits += hits;
    return true;
}
