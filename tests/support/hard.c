#include "tests/support/hard.h"

#include "tests/support/check.h"

#include <math.h>

#define INF INFINITY
/* clang-format off */
#define ONCE(value) {value, 1}
#define IS(stat, value) {RJ_##stat, value, 0}
#define OF_FACTORS(count, value) {RJ_PROD, value, count}
#define WITH_INF(a, b, c) {RJ_F32, false, .runs = {ONCE(a), ONCE(b), ONCE(c)}, {IS(VAR, NAN), IS(MEAN, INF)}}

const hard_input hard_inputs[] = {
    {RJ_F32, false, .runs = {ONCE(0x1p24), {1, 4096}}, {IS(SUM, 16781312), IS(MEAN, 4096)}},
    {RJ_F32, false, .runs = {{1, 33554432}}, {IS(MEAN, 1)}},
    {RJ_F32, false, .runs = {{0.1F, 4194304}}, {IS(SUM, 419430.40625)}},
    {RJ_F32, false, .runs = {ONCE(30000), ONCE(30001), ONCE(30002), ONCE(30003), ONCE(30004)},
     {IS(VAR, 2), IS(MEAN, 30002)}},
    {RJ_F32, false, .runs = {ONCE(1e8), {0, (1 << 24) - 1}}, {IS(VAR, 596046412.2)}},
    {RJ_F64, false, .runs = {{0.1, 3}}, {IS(VAR, 0)}},
    {RJ_F64, false, .runs = {ONCE(0x1p52), {0x1p52 + 1, 2}, ONCE(0x1p52 + 2)}, {IS(VAR, 0.5)}},
    {RJ_F64, false, .runs = {ONCE(0.1), {0, 65535}}, {IS(VAR, 0.1 * 0.1 * 65535 / 0x1p32), IS(MEAN, 0.1 / 65536)}},
    {RJ_I64, false, .runs = {ONCE(0x1p62L), ONCE(0x1p62L + 1)}, {IS(VAR, 0.25)}},
    {RJ_I64, false, .runs = {ONCE(0x1p62L), {0x1p62L - 1, 99999}}, {IS(VAR, 99999 / 1e10L)}},
    {RJ_F16, false, .runs = {{0.25, 70000}}, {IS(MEAN, 0.25)}},
    {RJ_F16, false, .runs = {ONCE(-300), ONCE(300)}, {IS(STD, 300)}},
    {RJ_F64, false, .runs = {{1e308, 2}}, {IS(MEAN, 1e308)}},
    {RJ_F64, false, .runs = {ONCE(0x3p600), ONCE(0x4p600)}, {IS(L2, 0x5p600)}},
    {RJ_BF16, false, .runs = {{0x1p-127, 2}}, {IS(MEAN, 0x1p-127)}},
    {RJ_F32, false, .runs = {ONCE(2), ONCE(9), ONCE(NAN), ONCE(9), ONCE(NAN), ONCE(1)}, {IS(ARGMAX, 2)}},
    {RJ_F32, true, .runs = {ONCE(2), ONCE(9), ONCE(NAN), ONCE(9), ONCE(NAN), ONCE(1)}, {IS(ARGMAX, 1)}},
    {RJ_F32, false, .runs = {{-INF, 5}}, {IS(MAX, -INF), IS(ARGMAX, 0)}},
    WITH_INF(INF, 1, 2), WITH_INF(INF, 2, 1), WITH_INF(1, INF, 2),
    WITH_INF(2, INF, 1), WITH_INF(1, 2, INF), WITH_INF(2, 1, INF),
    {RJ_F32, true, .runs = {ONCE(INF), ONCE(2), ONCE(NAN), ONCE(-INF)}, {IS(VAR, NAN)}},
    {RJ_F32, false, .runs = {{-INF, 2}}, {IS(LOGSUMEXP, -INF)}},
    {RJ_F32, false, .runs = {ONCE(INF), ONCE(1)}, {IS(LOGSUMEXP, INF)}},
    {RJ_F32, false, .runs = {{500, 2}}, {IS(LOGSUMEXP, 500.69315)}},
    {RJ_F64, false, .runs = {ONCE(-50), ONCE(0), ONCE(-50)},
     {{RJ_LOGSUMEXP, 3.8574996959278356e-22, 1.9287498479639178e-20}}},
    {RJ_I32, false, .runs = {ONCE(1500000000), ONCE(1700000000)}, {IS(MEAN, 1600000000)}},
    {RJ_U8, false, .runs = {{200, 1 << 25}}, {IS(SUM, 6710886400)}},
    {RJ_F32, false, .runs = {ONCE(1), ONCE(4), ONCE(2), ONCE(0), {8, 2}}, {IS(MAX, 8), IS(ARGMAX, 4)}},
    {RJ_F64, false, .runs = {{300, 300}, ONCE(0)}, {OF_FACTORS(301, 0)}},
    {RJ_F32, false, .runs = {{0x1p100, 40000}, {0x1p-100, 40000}, ONCE(-3)}, {OF_FACTORS(80001, -3)}},
    {RJ_F64, false, .runs = {{0x1p-1074, 2}, {0x1p1023, 2}, ONCE(0x3p102)}, {OF_FACTORS(5, 3)}},
    {RJ_F64, false, .runs = {ONCE(0x1.00000001p-530), ONCE(0x1p-530), {0x1p530, 2}}, {OF_FACTORS(4, 0x1.00000001p0)}},
    {RJ_F64, false, .runs = {{0x1p-600, 3}, ONCE(-INF)}, {OF_FACTORS(4, -INF)}},
    {RJ_F64, false, .runs = {{0x1p-600, 2}, ONCE(0x3p127)}, {OF_FACTORS(3, 0x3p-1073)}},
    {RJ_F32, false, .runs = {{255, 36700}}, {IS(VAR, 0), IS(MEAN, 255)}},
    {RJ_F32, false, .runs = {{9.96921e36F, 84300}}, {IS(VAR, 0), IS(MEAN, 9.96921e36F)}},
    {RJ_I32, false, .runs = {{0, 1750}, {2, 1750}}, {IS(VAR, 1), IS(STD, 1)}, RJ_I32},
    {RJ_I64, false, .runs = {{0x1p62L, 333}, {0x1p62L + 0x1p32L - 2, 333}},
     {IS(VAR, 0x1p62L - 0x1p32L + 1), IS(STD, 0x1p31L - 1)}, RJ_I64},
    {RJ_I64, false, .runs = {ONCE(0x1p53L + 1)}, {IS(L2, 0x1p53L + 1)}, RJ_I64},
    {RJ_I64, false, .runs = {ONCE(0x1p41L), {0x1p20, 4}}, {IS(L2, 0x1p41L)}, RJ_I64}, /* 1 below a square */
    {RJ_F64, false, .runs = {{0, 1750}, {2, 1750}}, {IS(VAR, 1), IS(STD, 1)}, RJ_I32},
    {RJ_U8, false, .runs = {{0, (INT64_C(1) << 31) + 7}, ONCE(1)}, {IS(ARGMAX, 2147483655)}},
};
/* clang-format on */

const int hard_input_count = COUNT_OF(hard_inputs);

int64_t hard_count(const hard_input *hard) {
    int64_t count = 0;
    for (int i = 0; i < HARD_MOST_RUNS; i++)
        count += hard->runs[i].times;
    return count;
}

test_request hard_request(const hard_input *hard) {
    test_request request = request_of(hard->dtype);
    request.op.skip_nan = hard->skip_nan;
    request.op.out_dtype = hard->out_dtype;
    for (int i = 0; i < HARD_MOST_RESULTS && hard->results[i].stat; i++)
        request.op.stats.at[request.op.stats.count++] = hard->results[i].stat;
    return request;
}

void hard_fill(trial *t, const hard_input *hard) {
    cursor starts = {.axes = &t->slices.starts}, within = {.axes = &t->slices.slice};
    for (int64_t slices = view_count(starts.axes); slices > 0; slices--) {
        const int64_t start = cursor_next(&starts);
        for (int i = 0; i < HARD_MOST_RUNS; i++) {
            const uint64_t bits = element_bits(hard->dtype, hard->runs[i].value);
            for (int64_t left = hard->runs[i].times; left > 0; left--) {
                const int64_t offset = start + cursor_next(&within);
                if (bits)
                    element_store(hard->dtype, t->input, offset, bits);
            }
        }
    }
}

exact_result hard_result(const hard_input *hard, int output) {
    const quad value = hard->results[output].value, scale = hard->results[output].scale;
    if (hard->out_dtype)
        return (exact_result){.value = value};
    return (exact_result){.value = value, .scale = scale != 0 ? scale : quad_abs(value)};
}

bool hard_check(trial *t, const hard_input *hard) {
    for (int i = 0; i < t->inference.output_count; i++) {
        const exact_result exact = hard_result(hard, i);
        if (!check_known(t, i, &exact))
            return false;
    }
    return check_gaps(t);
}
