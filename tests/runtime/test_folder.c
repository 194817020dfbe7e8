/* The kernel folder. A new context stands for a new process, since contexts share no kernel. */
#include "runtime/folder/bound.h"
#include "runtime/folder/folder.h"
#include "tests/runtime/sums.h"
#include "tests/support/sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each test runs in an empty working folder. */
#define FOLDER "cache/kernels"

enum { BLOCK = 4096 };

/* Root may write anywhere and own anything, so these stand in for the system. Being hidden, they
 * serve the library's calls alone. */
__asm__(".hidden geteuid, writev, mkdir");
static bool is_another_user, is_full, is_read_only;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
uid_t geteuid(void) {
    return (uid_t)syscall(SYS_geteuid) + is_another_user;
}

ssize_t writev(int file, const struct iovec *parts, int count) {
    return syscall(SYS_writev, file, parts, is_full ? 1 : count);
}

int mkdir(const char *path, mode_t mode) {
    errno = EROFS;
    return is_read_only ? -1 : mkdirat(AT_FDCWD, path, mode);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static char scratch[PATH_MAX];

static int enter_scratch(void **state) {
    (void)state;
    const char *temporary = getenv("TMPDIR");
    (void)snprintf(scratch, sizeof scratch, "%s/redjit-XXXXXX", temporary ? temporary : "/tmp");
    is_another_user = is_full = is_read_only = false;
    return mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int leave_scratch(void **state) {
    (void)state;
    return chdir("/") || nftw(scratch, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static rj_context *open_context(size_t max_folder_bytes) {
    rj_context *context;
    expect_ok(rj_context_create(&RJ_CONTEXT_OPTIONS(.max_kernels = 1, .kernel_folder = FOLDER,
                                                    .max_folder_bytes = max_folder_bytes),
                                &context));
    return context;
}

/* Whether the sum came from the folder. It must be right either way. */
static bool loads_within(int length, size_t max_folder_bytes) {
    rj_context *context = open_context(max_folder_bytes);
    rj_kernel *kernel = compile_sum(context, length);
    assert_true(sum_is_right(kernel, length));
    const rj_cache_info info = cache_info(context);
    assert_true(info.misses == 1 && info.compiles + info.folder_loads == 1);
    rj_kernel_release(kernel);
    rj_context_destroy(context);
    return info.folder_loads;
}

static bool loads(int length) {
    return loads_within(length, 0);
}

typedef struct {
    char path[PATH_MAX];
    off_t size;
} kernel_file;

static kernel_file file_of(int length) {
    rj_key key;
    rj_maker maker;
    expect_ok(rj_key_make(&RJ_OP(OF(RJ_SUM)), &INPUT(RJ_F32, length), 1, NULL, &key));
    assert_true(rj_maker_find(&maker));
    kernel_file file;
    (void)snprintf(file.path, sizeof file.path, FOLDER "/%s",
                   rj_file_name_of(rj_digest_of_key(rj_digest_of_maker(&maker), &key)).text);
    struct stat status;
    file.size = stat(file.path, &status) == 0 ? status.st_size : -1;
    return file;
}

/* Of kernels and drafts. */
static size_t bytes_kept(void) {
    glob_t found = {0};
    size_t bytes = 0;
    struct stat status;
    if (glob(FOLDER "/*.kernel*", 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            bytes += stat(found.gl_pathv[i], &status) == 0
                         ? (size_t)(status.st_size + BLOCK - 1) / BLOCK * BLOCK
                         : 0;
    globfree(&found);
    return bytes;
}

static void in_turn(void *user, int64_t count, rj_task task, void *work) {
    ++*(int *)user;
    for (int64_t index = 0; index < count; index++)
        task(work, index);
}

static void exact_and_flexible_kernels_come_back_with_their_threads(void **state) {
    (void)state;
    enum { ELEMENTS = 1 << 21 };
    static int32_t ones[ELEMENTS];
    for (int i = 0; i < ELEMENTS; i++)
        ones[i] = 1;
    for (int turn = 0; turn < 4; turn++) {
        const bool is_second = turn % 2;
        rj_context *context = open_context(0);
        rj_kernel *kernel;
        expect_ok((turn < 2 ? rj_compile
                            : rj_prepare)(context, &RJ_OP(OF(RJ_L1)), &INPUT(RJ_I32, ELEMENTS), 1,
                                          &RJ_OPTIONS(.no_compile = is_second), &kernel));
        int64_t sum = 0;
        int shared = 0;
        expect_ok(
            rj_kernel_run(kernel, (const void *[]){ones}, 1, (void *[]){&sum}, 1,
                          &RJ_RUN_OPTIONS(.threads = 2, .parallel_for = in_turn, .user = &shared)));
        assert_true(sum == ELEMENTS && shared > 0);
        assert_int_equal(cache_info(context).folder_loads, is_second);
        assert_int_equal(cache_info(context).kernels, 1);
        rj_kernel_release(kernel);
        rj_context_destroy(context);
    }
}

static void a_kernel_loads_beside_its_evicted_self(void **state) {
    (void)state;
    rj_context *context = open_context(0);
    assert_true(mkdir("aside", S_IRWXU) == 0 &&
                chdir("aside") == 0); /* the folder stays where it was named */
    rj_kernel *held[6];
    for (int i = 0; i < COUNT_OF(held); i++)
        held[i] = compile_sum(context, 2 + i % 2);
    assert_int_equal(chdir(scratch), 0);
    assert_int_equal(cache_info(context).folder_loads, 4);
    for (int i = 0; i < COUNT_OF(held); i++) {
        assert_true(sum_is_right(held[i], 2 + i % 2));
        rj_kernel_release(held[i]);
    }
    rj_context_destroy(context);
    assert_true(loads(2));
}

static void expect_it_mended(int length) {
    assert_false(loads(length));
    assert_true(loads(length));
}

static void a_bad_file_is_compiled_again(void **state) {
    (void)state;
    expect_it_mended(7);
    const kernel_file file = file_of(7);
    const off_t places[] = {0, 16, RJ_FILE_HEAD_SIZE, file.size / 2, file.size - 1};
    for (int i = 0; i < COUNT_OF(places); i++) {
        const int opened = open(file.path, O_RDWR | O_CLOEXEC);
        char byte = 0;
        assert_int_equal(pread(opened, &byte, 1, places[i]), 1);
        byte ^= 1;
        assert_int_equal(pwrite(opened, &byte, 1, places[i]), 1);
        close(opened);
        expect_it_mended(7);
        assert_int_equal(truncate(file.path, places[i]), 0);
        expect_it_mended(7);
    }
    expect_it_mended(8);
    assert_int_equal(rename(file_of(8).path, file.path), 0);
    expect_it_mended(7);
    assert_true(rename(file.path, "moved") == 0 && symlink("../../moved", file.path) == 0);
    expect_it_mended(7);
    assert_true(unlink(file.path) == 0 && mkfifo(file.path, S_IRUSR | S_IWUSR) == 0);
    expect_it_mended(7);
    assert_int_equal(chmod(file.path, 0666), 0);
    expect_it_mended(7);
}

static void each_part_of_the_maker_changes_the_name(void **state) {
    (void)state;
    rj_key key;
    rj_maker makers[5];
    expect_ok(rj_key_make(&RJ_OP(OF(RJ_SUM)), &INPUT(RJ_F32, 3), 1, NULL, &key));
    for (int i = 0; i < COUNT_OF(makers); i++)
        assert_true(rj_maker_find(&makers[i]));
    assert_true(makers[0].host.llvm_version[0] > 0);
    makers[1].build_id_size--;
    makers[2].host.llvm_version[2]++;
    makers[3].host.target.cpu = "another";
    makers[4].host.features = "+another";
    const rj_digest own = rj_digest_of_key(rj_digest_of_maker(&makers[0]), &key);
    for (int i = 1; i < COUNT_OF(makers); i++)
        assert_int_not_equal(rj_digest_of_key(rj_digest_of_maker(&makers[i]), &key).low, own.low);
    rj_key_set_target(&key, &rj_targets[0]);
    assert_int_not_equal(rj_digest_of_key(rj_digest_of_maker(&makers[0]), &key).low, own.low);
}

static void expect_it_unused(void) {
    assert_false(loads(2));
    assert_false(loads(3));
    assert_int_equal(file_of(3).size, -1);
}

static void a_folder_that_is_not_ours_alone_is_not_used(void **state) {
    (void)state;
    const mode_t mask = umask(0);
    expect_it_mended(2);
    umask(mask);
    const mode_t modes[] = {0720, 0702, 01777};
    for (int i = 0; i < COUNT_OF(modes); i++) {
        assert_int_equal(chmod(FOLDER, modes[i]), 0);
        expect_it_unused();
    }
    assert_int_equal(chmod(FOLDER, 0755), 0);
    assert_true(loads(2));
    is_another_user = true;
    expect_it_unused();
}

static void a_disk_that_refuses_changes_nothing(void **state) {
    (void)state;
    is_read_only = true;
    expect_it_unused();
    is_read_only = false;
    is_full = true;
    expect_it_unused();
    is_full = false;

    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    rj_context *context = open_context(0);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, limit.rlim_max});
    rj_kernel *kernel = compile_sum(context, 2);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_true(sum_is_right(kernel, 2));
    rj_kernel_release(kernel);
    rj_context_destroy(context);
    assert_int_equal(bytes_kept(), 0);
}

static void the_least_recently_used_go(void **state) {
    (void)state;
    enum { BOUND = 8 * BLOCK };
    assert_false(loads_within(2, 1));
    assert_int_equal(bytes_kept(), 0);
    expect_it_mended(2);
    close(creat(FOLDER "/notes", S_IRUSR));
    assert_int_equal(utimensat(AT_FDCWD, FOLDER "/notes", (struct timespec[2]){0}, 0), 0);
    for (int length = 3; length < 24; length++) {
        assert_false(loads_within(length, BOUND));
        assert_in_range(bytes_kept(), 1, BOUND);
        /* The clock may be too coarse to tell their ages. */
        const struct timespec times[] = {{length, 0}, {length, 0}};
        assert_int_equal(utimensat(AT_FDCWD, file_of(length).path, times, 0), 0);
        assert_int_equal(utimensat(AT_FDCWD, file_of(2).path, (struct timespec[2]){0}, 0), 0);
        assert_true(loads_within(2, BOUND));
        if (length == 15)
            assert_int_equal(unlink(FOLDER "/" RJ_LEDGER_NAME), 0);
    }
    assert_true(file_of(3).size < 0 && file_of(22).size > 0);
    assert_int_equal(access(FOLDER "/notes", F_OK), 0);
}

static void processes_share_a_folder_that_keeps_overflowing(void **state) {
    (void)state;
    enum { PROCESSES = 4, KEYS = 12, BOUND = 8 * BLOCK };
    rj_context *context = open_context(BOUND);
    for (int i = 0; i < PROCESSES; i++) {
        if (fork() != 0)
            continue;
        bool is_right = true;
        for (int turn = 0; turn < 3 * KEYS; turn++) {
            const int length = 2 + (turn + i / 2) % KEYS;
            rj_kernel *kernel = compile_sum(context, length);
            is_right &= sum_is_right(kernel, length);
            rj_kernel_release(kernel);
        }
        _exit(!is_right);
    }
    for (int i = 0, status = -1; i < PROCESSES; i++)
        assert_true(wait(&status) > 0 && status == 0);
    rj_context_destroy(context);
    assert_in_range(bytes_kept(), 1, BOUND + PROCESSES * BLOCK);
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(exact_and_flexible_kernels_come_back_with_their_threads),
        IN_SCRATCH(a_kernel_loads_beside_its_evicted_self),
        IN_SCRATCH(a_bad_file_is_compiled_again),
        IN_SCRATCH(each_part_of_the_maker_changes_the_name),
        IN_SCRATCH(a_folder_that_is_not_ours_alone_is_not_used),
        IN_SCRATCH(a_disk_that_refuses_changes_nothing),
        IN_SCRATCH(the_least_recently_used_go),
        IN_SCRATCH(processes_share_a_folder_that_keeps_overflowing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
