/* The file that gives kernels their names in `perf report`. */
#include "runtime/cache/kernel.h"
#include "tests/runtime/sums.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    char text[48];
} path;

static path map_of(pid_t process) {
    path map;
    (void)snprintf(map.text, sizeof map.text, "/tmp/perf-%d.map", (int)process);
    return map;
}

static int remove_map(void **state) {
    (void)state;
    unlink(map_of(getpid()).text);
    return 0;
}

static rj_context *context_with(const char *setting) {
    assert_int_equal(setting ? setenv("REDJIT_PERF_MAP", setting, 1) : unsetenv("REDJIT_PERF_MAP"),
                     0);
    return bounded_context(0, 0);
}

static void compile_with(const char *setting) {
    rj_context *context = context_with(setting);
    rj_kernel *kernel = compile_sum(context, 4);
    assert_true(sum_is_right(kernel, 4));
    rj_kernel_release(kernel);
    rj_context_destroy(context);
}

/* The lines that cover the address. Each must start there, and have the name. */
static int count_names(pid_t process, uintptr_t address, const char *kernel, const char *entry) {
    char line[256], expected[256];
    (void)snprintf(expected, sizeof expected, " %s%s\n", kernel, entry);
    FILE *map = fopen(map_of(process).text, "re");
    assert_non_null(map);
    int count = 0;
    for (char *rest; fgets(line, sizeof line, map);) {
        const uintptr_t start = strtoull(line, &rest, 16);
        if (address - start < strtoull(rest, &rest, 16)) {
            assert_int_equal(start, address);
            assert_string_equal(rest, expected);
            count++;
        }
    }
    (void)fclose(map);
    return count;
}

#define count_entry(process, kernel, field, entry) \
    count_names(process, (uintptr_t)(kernel)->code.field, rj_kernel_name(kernel), entry)

static void there_is_no_map_unless_asked_for(void **state) {
    (void)state;
    compile_with(NULL);
    compile_with("0");
    assert_int_equal(access(map_of(getpid()).text, F_OK), -1);
}

static void every_entry_has_its_name(void **state) {
    (void)state;
    rj_context *context = context_with("1");
    const rj_op op = RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(1));
    rj_kernel *in_chunks, *in_units;
    expect_ok(rj_compile(context, &op, &INPUT(RJ_F32, 1, 1 << 22), 1, NULL, &in_chunks));
    expect_ok(rj_compile(context, &op, &INPUT(RJ_F32, 1 << 14, 256), 1, NULL, &in_units));
    assert_int_equal(count_entry(getpid(), in_chunks, function, ""), 1);
    assert_int_equal(count_entry(getpid(), in_chunks, pieces.run_chunk, ".chunk"), 1);
    assert_int_equal(count_entry(getpid(), in_chunks, pieces.merge, ".merge"), 1);
    assert_int_equal(count_entry(getpid(), in_chunks, pieces.finish, ".finish"), 1);
    assert_int_equal(count_entry(getpid(), in_units, function, ""), 1);
    assert_int_equal(count_entry(getpid(), in_units, pieces.run_units, ".units"), 1);

    struct stat file;
    assert_int_equal(stat(map_of(getpid()).text, &file), 0);
    assert_int_equal(file.st_mode & (S_IRWXG | S_IRWXO), 0);
    rj_kernel_release(in_chunks);
    rj_kernel_release(in_units);
    rj_context_destroy(context);
}

static off_t size_of(const char *name) {
    struct stat file;
    assert_int_equal(stat(name, &file), 0);
    return file.st_size;
}

static void a_child_has_its_own_map_with_what_it_inherits(void **state) {
    (void)state;
    rj_context *context = context_with("1");
    rj_kernel *inherited = compile_sum(context, 5);
    const off_t size_at_fork = size_of(map_of(getpid()).text);
    for (int compiles = 0; compiles <= 1; compiles++) {
        const pid_t child = fork();
        if (child == 0)
            _exit(compiles && !compile_sum(context, 6));
        int status = -1;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
        assert_int_equal(count_entry(child, inherited, function, ""), 1);
        assert_int_equal(size_of(map_of(child).text) > size_at_fork, compiles);
        unlink(map_of(child).text);
    }
    assert_int_equal(size_of(map_of(getpid()).text), size_at_fork);
    rj_kernel_release(inherited);
    rj_context_destroy(context);
}

static void links_and_pipes_are_left_alone(void **state) {
    const path map = map_of(getpid());
    char other[] = "/tmp/redjit-other-XXXXXX";
    close(mkstemp(other));
    for (int is_hard = 0; is_hard <= 1; is_hard++) {
        assert_int_equal((is_hard ? link : symlink)(other, map.text), 0);
        compile_with("1");
        assert_int_equal(size_of(other), 0);
        remove_map(state);
    }
    unlink(other);

    assert_int_equal(mkfifo(map.text, S_IRUSR | S_IWUSR), 0);
    const int reader = open(map.text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    compile_with("1");
    assert_int_equal(read(reader, &(char){0}, 1), 0);
    close(reader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(there_is_no_map_unless_asked_for, remove_map),
        cmocka_unit_test_teardown(every_entry_has_its_name, remove_map),
        cmocka_unit_test_teardown(a_child_has_its_own_map_with_what_it_inherits, remove_map),
        cmocka_unit_test_teardown(links_and_pipes_are_left_alone, remove_map),
    };
    return cmocka_run_group_tests(tests, remove_map, NULL);
}
