/* A piece of what someone typed. Only ASCII has case or spaces, whatever the locale. */
#ifndef RJ_SHAPE_BASE_TOKEN_H
#define RJ_SHAPE_BASE_TOKEN_H

#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *start;
    size_t length;
} rj_token;

static inline bool rj_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline int rj_lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static inline rj_token rj_trimmed(const char *start, size_t length) {
    for (; length > 0 && rj_is_space(*start); length--)
        start++;
    while (length > 0 && rj_is_space(start[length - 1]))
        length--;
    return (rj_token){start, length};
}

/* This and the next two ignore case, on both sides. */
static inline bool rj_same_token(rj_token a, rj_token b) {
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++)
        if (rj_lower(a.start[i]) != rj_lower(b.start[i]))
            return false;
    return true;
}

static inline bool rj_spells(rj_token given, const char *name) {
    return rj_same_token(given, (rj_token){name, strlen(name)});
}

static inline bool rj_starts_with(rj_token given, const char *name) {
    const size_t length = strlen(name);
    return given.length >= length && rj_spells((rj_token){given.start, length}, name);
}

/* For "%.*s": a message is one line, and a long word must leave room for the rest of it. */
static inline int rj_shown_length(rj_token given) {
    size_t length = 0;
    while (length < given.length && length < 80 && (unsigned char)given.start[length] >= ' ')
        length++;
    return (int)length;
}

#endif
