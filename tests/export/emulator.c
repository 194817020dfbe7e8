#include "tests/export/emulator.h"

#include "tests/support/run.h"
#include "tests/support/unit.h"

#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t runner;
static int channel;

/* An rj_function has no room for these. */
static const trial *current;
static const library_path *current_library;
static bool is_broken;

static void start(void) {
    const char *const command[] = {"qemu-aarch64",           "-cpu",     "neoverse-n1", "-L",
                                   "/usr/aarch64-linux-gnu", ARM_RUNNER, NULL};
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (posix_spawnp(&runner, command[0], &actions, NULL, (char *const *)command, environ))
        fail_msg("cannot start %s, which is in Debian's qemu-user", command[0]);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    channel = ends[0];
}

void emulator_stop(void) {
    if (!runner)
        return;
    close(channel);
    waitpid(runner, NULL, 0);
    runner = 0;
}

static void send_bytes(const void *data, size_t size) {
    is_broken = is_broken || send(channel, data, size, MSG_NOSIGNAL) != (ssize_t)size;
}

static void receive_bytes(void *data, size_t size) {
    is_broken = is_broken || recv(channel, data, size, MSG_WAITALL) != (ssize_t)size;
}

static const guarded_buffer *buffer_of(int operand) {
    return operand ? &current->out_buffers[operand - 1] : &current->in_buffer;
}

/* Whole pages travel, so the runner's guards and gaps lie just where the trial's do. */
static void call_runner(const void *const *inputs, void *const *outputs) {
    job next = {.buffer_count = 1 + current->inference.output_count,
                .is_flexible = current->request.options.flexible};
    memcpy(next.shape, request_call_shape(&current->request)->at, sizeof next.shape);
    memcpy(next.strides, current->request.input.strides.at, sizeof next.strides);
    memcpy(next.library, current_library->text, sizeof next.library);
    for (int i = 0; i < next.buffer_count; i++) {
        const unsigned char *first = i ? outputs[i - 1] : inputs[0];
        next.buffers[i].size = buffer_of(i)->pages_size;
        next.buffers[i].start = first - buffer_of(i)->pages;
    }
    send_bytes(&next, sizeof next);
    for (int i = 0; i < next.buffer_count; i++)
        send_bytes(buffer_of(i)->pages, buffer_of(i)->pages_size);
    for (int i = 1; i < next.buffer_count; i++)
        receive_bytes(buffer_of(i)->pages, buffer_of(i)->pages_size);
}

bool emulator_run(trial *t, const library_path *library) {
    if (!runner)
        start();
    current = t;
    current_library = library;
    is_broken = false;
    const bool ok = run_at_both_guards(t, call_runner);
    if (!is_broken)
        return ok;
    emulator_stop();
    return trial_fail(t, "the runner crashed under qemu");
}
