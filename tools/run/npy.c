/* Parses and writes the header of a .npy file. */
#include "run/npy.h"

#include "common/element.h"
#include "common/text.h"
#include "run/times.h"

#include <inttypes.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define HOST_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

enum {
    MAGIC_SIZE = sizeof MAGIC - 1,
    LENGTH_OFFSET = MAGIC_SIZE + 2,
    MAX_HEADER = NPY_MAX_START - LENGTH_OFFSET - 4, /* 10000, NumPy's own limit */
    DATA_ALIGNMENT = 64
};

/* The header is a Python dict. These read a writable copy of it, and cut it into strings. */

static char peek(char **at) {
    *at += strspn(*at, " \t\r\n");
    return **at;
}

static bool take(char **at, const char *token) {
    peek(at);
    TRY(strncmp(*at, token, strlen(token)) == 0);
    *at += strlen(token);
    return true;
}

/* What lies between `opener`, which must come next, and `closer`; or NULL. */
static char *take_between(char **at, char opener, char closer) {
    char *end = peek(at) == opener ? strchr(*at + 1, closer) : NULL;
    if (!end)
        return NULL;
    char *start = *at + 1;
    *end = '\0';
    *at = end + 1;
    return start;
}

static char *take_string(char **at) {
    take(at, "u"); /* Python 2 wrote Unicode strings so */
    const char quote = peek(at) == '"' ? '"' : '\'';
    return take_between(at, quote, quote);
}

static bool damaged(const char *wanted, problem *why) {
    return fail(why, "its header is damaged: expected %s", wanted);
}

/* A kind and a size in bytes, as NumPy writes; or a letter or a name, which it reads too. */
static bool find_dtype(const char *code, rj_dtype *dtype) {
    static const char letters[] = {
        [RJ_BOOL] = '?', [RJ_I8] = 'b',  [RJ_I16] = 'h', [RJ_I32] = 'i',
        [RJ_I64] = 'q',  [RJ_U8] = 'B',  [RJ_U16] = 'H', [RJ_U32] = 'I',
        [RJ_U64] = 'Q',  [RJ_F16] = 'e', [RJ_F32] = 'f', [RJ_F64] = 'd',
    };
    for (*dtype = RJ_BOOL; rj_dtype_name(*dtype); ++*dtype) {
        const char sized[] = {element_type_of(*dtype).kind, '0' + rj_dtype_size(*dtype), '\0'};
        if (strcmp(code, sized) == 0 || (strlen(code) == 1 && *code == letters[*dtype]))
            return true;
    }
    /* Our short names count bits, so they would misread NumPy's f16, which is a long double. */
    return strlen(code) > strlen("f16") && rj_dtype_parse(code, dtype) == RJ_OK;
}

static bool take_descr(char **at, npy_header *header, problem *why) {
    if (peek(at) == '[')
        return fail(why, "it holds a structured type, which is not supported");
    const char *descr = take_string(at);
    if (!descr)
        return damaged("a type after 'descr'", why);
    const char *code = *descr && strchr("<>|=", *descr) ? descr + 1 : descr;
    header->swapped = (*descr == '<' || *descr == '>') && *descr != HOST_ORDER;
    header->type = (npy_type){.dtype = RJ_I64};
    return find_time_type(code, header->type.time_type) || find_dtype(code, &header->type.dtype) ||
           fail(why,
                "its type '%.40s' is not supported; bool, integers, floats of 2 to 8 "
                "bytes, datetime64 and timedelta64 are",
                descr);
}

static bool take_order(char **at, npy_header *header, problem *why) {
    header->fortran_order = take(at, "True");
    return header->fortran_order || take(at, "False") ||
           damaged("True or False after 'fortran_order'", why);
}

static bool take_shape(char **at, npy_header *header, problem *why) {
    char *extents = take_between(at, '(', ')');
    if (!extents)
        return damaged("a tuple after 'shape'", why);
    for (char *suffix = extents; (suffix = strchr(suffix, 'L'));)
        *suffix = ' '; /* Python 2 wrote long integers so */
    return parse_list(extents, &header->shape, why) || fail_in(why, "its shape");
}

static bool parse_dict(char *at, npy_header *header, problem *why) {
    static const char *const keys[] = {"descr", "fortran_order", "shape", NULL};
    static bool (*const take_value[])(char **, npy_header *, problem *) = {take_descr, take_order,
                                                                           take_shape};
    bool seen[COUNT_OF(take_value)] = {false};
    TRY(take(&at, "{") || damaged("'{'", why));
    while (!take(&at, "}")) {
        const char *name = take_string(&at);
        int key;
        TRY((name && take(&at, ":")) || damaged("a key and ':'", why));
        TRY(parse_choice(name, keys, &key, why) || fail_in(why, "a key of its header"));
        TRY(take_value[key](&at, header, why));
        TRY(take(&at, ",") || peek(&at) == '}' || damaged("',' or '}'", why));
        seen[key] = true;
    }
    for (int key = 0; keys[key]; key++)
        TRY(seen[key] || fail(why, "its header lacks '%s'", keys[key]));
    return !peek(&at) || damaged("nothing after '}'", why);
}

static bool require(size_t size, size_t needed, const char *part, problem *why) {
    return size >= needed || fail(why, "it is cut off: it has %zu bytes, but needs %zu for its %s",
                                  size, needed, part);
}

static bool check_magic(const char *file, size_t size, problem *why) {
    if (size == 0)
        return fail(why, "it is empty");
    if (size >= 2 && memcmp(file, "PK", 2) == 0)
        return fail(why, "it is a zip archive, such as .npz; unzip it and give one .npy file");
    if (memcmp(file, MAGIC, size < MAGIC_SIZE ? size : MAGIC_SIZE) != 0)
        return fail(why, "it is not a .npy file, such as numpy.save writes");
    return require(size, LENGTH_OFFSET, "header", why);
}

static bool measure_data(npy_header *header, problem *why) {
    int64_t bytes = rj_dtype_size(header->type.dtype);
    for (int i = 0; i < header->shape.count; i++) {
        if (header->shape.at[i] < 0)
            return fail(why, "its shape has the negative extent %" PRId64, header->shape.at[i]);
        if (__builtin_mul_overflow(bytes, header->shape.at[i], &bytes))
            return fail(why, "its shape is too large: the size in bytes overflows");
    }
    header->data_size = bytes;
    return true;
}

bool npy_parse(const char *file, size_t size, npy_header *header, problem *why) {
    TRY(check_magic(file, size, why));
    const unsigned char *bytes = (const unsigned char *)file;
    const int major = bytes[MAGIC_SIZE];
    const int minor = bytes[MAGIC_SIZE + 1];
    if (major < 1 || major > 3 || minor != 0)
        return fail(why, "its format version is %d.%d; 1.0, 2.0 and 3.0 are supported", major,
                    minor);

    const size_t start = LENGTH_OFFSET + (major == 1 ? 2 : 4);
    TRY(require(size, start, "header", why));
    size_t length = 0;
    for (size_t i = start; i-- > LENGTH_OFFSET;)
        length = length << 8 | bytes[i];
    if (length > MAX_HEADER)
        return fail(why, "its header has %zu bytes; the limit is %d", length, MAX_HEADER);
    TRY(require(size, start + length, "header", why));

    char dict[MAX_HEADER + 1] = "";
    memcpy(dict, file + start, length);
    *header = (npy_header){.data_offset = start + length};
    return parse_dict(dict, header, why) && measure_data(header, why) &&
           require(size, header->data_offset + header->data_size, "data", why);
}

size_t npy_write_header(FILE *out, const npy_type *type, const rj_list *shape) {
    const size_t size = rj_dtype_size(type->dtype);
    char code[RJ_TIME_TYPE_SIZE] = {element_type_of(type->dtype).kind, '0' + size};
    if (*type->time_type)
        time_type_code(type->time_type, code);
    char dict[DATA_ALIGNMENT + sizeof code + RJ_MAX_RANK * sizeof "9223372036854775807,"];
    int used = sprintf(dict, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                       size == 1 ? '|' : HOST_ORDER, code);
    for (int i = 0; i < shape->count; i++)
        used += sprintf(dict + used, "%" PRId64 ",", shape->at[i]);
    used += sprintf(dict + used, ")}");

    const int start = LENGTH_OFFSET + 2;
    const int length = ((start + used) / DATA_ALIGNMENT + 1) * DATA_ALIGNMENT - start;
    fprintf(out, "%s%c%c%c%c%-*s\n", MAGIC, 1, 0, length & 0xff, length >> 8, length - 1, dict);
    return start + length;
}

const char *npy_type_name(const npy_type *type) {
    return *type->time_type ? type->time_type : rj_dtype_name(type->dtype);
}
