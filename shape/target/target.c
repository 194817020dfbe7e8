/* The table of CPUs, and which tuning suits the host. */
#include "shape/target/target.h"

#include "shape/base/error.h"
#include "shape/base/token.h"

#include <stdio.h>
#include <string.h>

#define ALIAS(name, cpu, unit, seed) {name, cpu, &rj_tuning_##unit, false, seed}
#define CPU(name, unit, seed) ALIAS(name, name, unit, seed)

/* LLVM aborts on a CPU that it does not know, so only these reach it. Seeds are written out so
 * that a new row changes no other kernel's hash. */
const rj_target rj_targets[] = {
    /* The levels of x86-64 */
    CPU("x86-64", sse2, 100),
    CPU("x86-64-v2", sse2, 101),
    CPU("x86-64-v3", avx2, 102),
    CPU("x86-64-v4", avx512, 103),
    /* Intel's large cores */
    CPU("nehalem", sse2, 200),
    CPU("westmere", sse2, 201),
    CPU("sandybridge", sse2, 202),
    CPU("ivybridge", sse2, 203),
    CPU("haswell", avx2, 204),
    CPU("broadwell", avx2, 205),
    CPU("skylake", avx2, 206),
    CPU("alderlake", avx2, 207),
    CPU("raptorlake", avx2, 208),
    CPU("meteorlake", avx2, 209),
    CPU("arrowlake", avx2, 210),
    CPU("arrowlake-s", avx2, 211),
    CPU("lunarlake", avx2, 212),
    CPU("pantherlake", avx2, 213),
    CPU("skylake-avx512", skylake, 214),
    CPU("cascadelake", skylake, 215),
    CPU("cooperlake", skylake, 216),
    CPU("cannonlake", icelake, 217),
    CPU("icelake-client", icelake, 218),
    CPU("icelake-server", icelake, 219),
    CPU("tigerlake", icelake, 220),
    CPU("rocketlake", icelake, 221),
    CPU("sapphirerapids", icelake, 222),
    CPU("emeraldrapids", icelake, 223),
    CPU("graniterapids", icelake, 224),
    CPU("graniterapids-d", icelake, 225),
    /* Intel's small cores. The AVX-512 of knl and knm lacks VL, BW and DQ. */
    CPU("silvermont", sse2, 300),
    CPU("goldmont", sse2, 301),
    CPU("goldmont-plus", sse2, 302),
    CPU("tremont", sse2, 303),
    CPU("gracemont", avx2, 304),
    CPU("sierraforest", avx2, 305),
    CPU("grandridge", avx2, 306),
    CPU("clearwaterforest", avx2, 307),
    CPU("knl", avx2, 308),
    CPU("knm", avx2, 309),
    /* AMD */
    CPU("znver1", avx2, 400),
    CPU("znver2", avx2, 401),
    CPU("znver3", avx2, 402),
    CPU("znver4", zen4, 403),
    CPU("znver5", zen5, 404),
    /* AArch64 */
    ALIAS("armv8-a", "generic", neon, 500),
    ALIAS("apple-m1", "apple-a14", neon, 501),
    CPU("cortex-a53", neon, 502),
    CPU("cortex-a55", neon, 503),
    CPU("cortex-a72", neon, 504),
    CPU("cortex-a76", neon, 505),
    CPU("cortex-a78", neon, 506),
    CPU("neoverse-n1", neon, 507),
    CPU("neoverse-n2", neon, 508),
    CPU("neoverse-v1", neon, 509),
    CPU("neoverse-v2", neon, 510),
};

const size_t rj_target_count = sizeof rj_targets / sizeof *rj_targets;

static rj_status refuse_name(rj_token given) {
    char known[1024] = "native";
    for (size_t i = 0; i < rj_target_count; i++) {
        const size_t used = strlen(known);
        (void)snprintf(known + used, sizeof known - used, ", %s", rj_targets[i].name);
    }
    return rj_fail(RJ_ERROR_TARGET, "cpu is \"%.*s\", which is none of: %s", rj_shown_length(given),
                   given.start, known);
}

rj_status rj_target_find(const char *name, const rj_target **target) {
    const rj_token given = rj_trimmed(name, strlen(name));
    for (size_t i = 0; i < rj_target_count; i++) {
        if (rj_spells(given, rj_targets[i].name)) {
            *target = &rj_targets[i];
            return RJ_OK;
        }
    }
    return refuse_name(given);
}

static bool has(const char *features, const char *feature) {
    const size_t length = strlen(feature);
    for (const char *at = features; (at = strstr(at, feature)); at += length)
        if (at[length] == ',' || at[length] == '\0')
            return true;
    return false;
}

const rj_tuning *rj_tuning_for_features(rj_arch arch, const char *features) {
    if (arch == RJ_ARCH_ARM)
        return &rj_tuning_neon;
    if (!has(features, "+avx2") || !has(features, "+fma") || !has(features, "+f16c"))
        return &rj_tuning_sse2;
    if (!has(features, "+avx512f") || !has(features, "+avx512vl") || !has(features, "+avx512bw") ||
        !has(features, "+avx512dq"))
        return &rj_tuning_avx2;
    /* Among AMD's cores, which alone have SSE4a, vp2intersect came with the full-width units. */
    if (has(features, "+sse4a"))
        return has(features, "+avx512vp2intersect") ? &rj_tuning_zen5 : &rj_tuning_zen4;
    return has(features, "+avx512vbmi") ? &rj_tuning_icelake : &rj_tuning_skylake;
}

static bool has_all(const char *features, const char *const *wanted) {
    while (*wanted && has(features, *wanted))
        wanted++;
    return !*wanted;
}

int rj_x86_level(const char *features) {
    static const char *const third[] = {"+avx2",  "+bmi",   "+bmi2",   "+f16c",   "+fma",
                                        "+lzcnt", "+movbe", "+popcnt", "+sse4.2", NULL};
    static const char *const fourth[] = {"+avx512f",  "+avx512bw", "+avx512cd",
                                         "+avx512dq", "+avx512vl", NULL};
    return !has_all(features, third) ? 0 : has_all(features, fourth) ? 4 : 3;
}

/* LLVM splits vectors that are too wide, but would turn these two into library calls. */
rj_status rj_target_check_runs_on(const rj_target *target, const rj_target *host) {
    const rj_tuning *wanted = target->tuning;
    const char *obstacle = NULL;
    if (wanted->arch != host->tuning->arch)
        obstacle = "has another architecture";
    else if (wanted->has_fma && !host->tuning->has_fma)
        obstacle = "lacks vector FMA";
    else if (wanted->converts_half && !host->tuning->converts_half)
        obstacle = "lacks f16 conversions";
    if (!obstacle)
        return RJ_OK;
    return rj_fail(RJ_ERROR_TARGET,
                   "cpu is \"%s\", whose code can be dumped here but not run: the host (%s) %s",
                   target->name, host->name, obstacle);
}
