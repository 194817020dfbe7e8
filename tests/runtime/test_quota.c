/* A container's CPU quota caps the default thread count. The control groups are folders that the
 * test makes, and the library reads the test's files in place of those in /proc/self. */
#include "redjit.h"
#include "runtime/process/quota.h"
#include "tests/support/random.h"
#include "tests/support/unit.h"

#include <dlfcn.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Hidden, so that it serves only the library, which is linked into this program. */
__asm__(".hidden fopen");

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
FILE *fopen(const char *path, const char *mode) {
    if (strcmp(path, "/proc/self/cgroup") == 0 || strcmp(path, "/proc/self/mountinfo") == 0)
        path += strlen("/proc/self/");
    return (__extension__(__typeof__(&fopen)) dlsym(RTLD_NEXT, "fopen"))(path, mode);
}

static char folder[64];

static int enter_new_folder(void **state) {
    (void)state;
    strcpy(folder, "/tmp/redjit-quota-XXXXXX");
    return !mkdtemp(folder) || chdir(folder) != 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int remove_folder(void **state) {
    (void)state;
    return chdir("/") != 0 || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0;
}

static void put(const char *path, const char *text) {
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        char *parent = strndup(path, (size_t)(slash - path));
        mkdir(parent, 0700);
        free(parent);
    }
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0 && fclose(file) == 0);
}

/* Mount points are relative, and so lie in the test's folder. */
#define MOUNT_V2 "30 25 0:26 / v2 rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"

static void version_2_in_a_namespace(void **state) {
    (void)state;
    const struct {
        const char *text;
        int32_t cores;
    } cases[] = {{"200000 100000\n", 2},
                 {"150000 100000\n", 2},
                 {"1000 100000\n", 1},
                 {"max 100000\n", RJ_NO_QUOTA},
                 {"", RJ_NO_QUOTA},
                 {"5 0\n", RJ_NO_QUOTA},
                 {"99999999999999999999999 1\n", RJ_NO_QUOTA}};
    put("cgroup", "0::/\n");
    put("mountinfo", "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n" MOUNT_V2);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        put("v2/cpu.max", cases[i].text);
        assert_int_equal(rj_cpu_quota(), cases[i].cores);
    }
}

static void the_smallest_among_the_ancestors_counts(void **state) {
    (void)state;
    put("cgroup", "0::/pods/pod:1/app\n");
    put("mountinfo", MOUNT_V2);
    put("v2/other/cpu.max", "100000 100000\n");
    put("v2/pods/cpu.max", "800000 100000\n");
    assert_int_equal(rj_cpu_quota(), 8);
    put("v2/pods/pod:1/app/cpu.max", "600000 100000\n");
    assert_int_equal(rj_cpu_quota(), 6);
    put("v2/pods/pod:1/cpu.max", "150000 50000\n");
    assert_int_equal(rj_cpu_quota(), 3);
}

static void version_1_with_the_containers_group_mounted(void **state) {
    (void)state;
    put("cgroup", "5:cpuset:/docker/abc/set\n4:cpuacct,cpu:/docker/abc/job\n0::/\n");
    put("mountinfo", "31 25 0:27 /docker/abc cpuset rw - cgroup cgroup rw,cpuset\n"
                     "32 25 0:28 /docker/abc the\\040cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
                     "33 25 0:28 /docker/ab other rw - cgroup cgroup rw,cpu,cpuacct\n" MOUNT_V2);
    put("cpuset/cpu.max", "1 1\n");
    put("other/cpu.max", "1 1\n");
    put("the cpu/set/cpu.max", "1 1\n");
    put("the cpu/cpu.cfs_period_us", "100000\n");
    put("the cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(rj_cpu_quota(), RJ_NO_QUOTA);
    put("the cpu/cpu.cfs_quota_us", "400000\n");
    assert_int_equal(rj_cpu_quota(), 4);
    put("the cpu/job/cpu.cfs_period_us", "50000\n");
    put("the cpu/job/cpu.cfs_quota_us", "100000\n");
    assert_int_equal(rj_cpu_quota(), 2);
}

static void what_cannot_be_read_sets_no_quota(void **state) {
    (void)state;
    put("v2/cpu.max", "1 1\n");
    assert_int_equal(rj_cpu_quota(), RJ_NO_QUOTA);
    put("cgroup", "nonsense\n\n0::/\n");
    assert_int_equal(rj_cpu_quota(), RJ_NO_QUOTA);
    put("mountinfo", "nonsense\n - \n1 - cgroup2\n - cgroup\n");
    assert_int_equal(rj_cpu_quota(), RJ_NO_QUOTA);
    put("mountinfo", MOUNT_V2);
    put("cgroup", "0::/../outside\n");
    assert_int_equal(rj_cpu_quota(), RJ_NO_QUOTA);
}

/* OpenMP reads its environment once, so each question takes a run of this program. */
static int default_threads_with(char *setting, char *count_to_set) {
    const pid_t child = fork();
    if (child == 0) {
        execve("/proc/self/exe", (char *[]){"quota", count_to_set, NULL},
               (char *[]){setting, NULL});
        abort();
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

/* Weak, since a build may have no OpenMP. */
void omp_set_num_threads(int count) __attribute__((weak));

static int answer(const char *count_to_set) {
    const int count = (int)strtol(count_to_set, NULL, 10);
    if (count)
        omp_set_num_threads(count);
    return rj_default_threads();
}

static void the_quota_caps_only_a_count_that_nobody_set(void **state) {
    (void)state;
    if (!omp_set_num_threads) {
        print_message("Without OpenMP the count is always 1.\n");
        skip();
    }
    const int cores = default_threads_with(NULL, "0");
    put("cgroup", "0::/\n");
    put("mountinfo", MOUNT_V2);
    put("v2/cpu.max", "100000000 1000\n");
    assert_int_equal(default_threads_with(NULL, "0"), cores);

    put("v2/cpu.max", "100000 100000\n");
    assert_int_equal(default_threads_with(NULL, "0"), 1);
    assert_int_equal(default_threads_with("OMP_NUM_THREADS=all", "0"), 1);
    assert_int_equal(default_threads_with("OMP_NUM_THREADS=2", "0"), 2);
    assert_int_equal(default_threads_with("OMP_NUM_THREADS=7,2", "0"), 7);
    assert_int_equal(default_threads_with(NULL, "251"), 251);
}

int main(int argc, char **argv) {
    if (argc == 2)
        return answer(argv[1]);
#define IN_A_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_new_folder, remove_folder)
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(version_2_in_a_namespace),
        IN_A_FOLDER(the_smallest_among_the_ancestors_counts),
        IN_A_FOLDER(version_1_with_the_containers_group_mounted),
        IN_A_FOLDER(what_cannot_be_read_sets_no_quota),
        IN_A_FOLDER(the_quota_caps_only_a_count_that_nobody_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
