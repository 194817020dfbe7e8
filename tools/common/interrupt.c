/* The signal handlers, and the list of unfinished files that they remove. */
#include "common/interrupt.h"

#include "common/problem.h"

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const int interrupts[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGABRT};
static pthread_t owner;
static const char *volatile unfinished[RJ_MAX_OUTPUTS + 1]; /* the drafts and their folder */

static void remove_unfinished(void) {
    for (int i = COUNT_OF(unfinished) - 1; i >= 0; i--)
        if (unfinished[i] && unlink(unfinished[i]) != 0)
            rmdir(unfinished[i]);
}

static void on_interrupt(int number) {
    if (!pthread_equal(pthread_self(), owner)) {
        pthread_kill(owner, number); /* only the owner knows whether interrupts are held */
        return;
    }
    remove_unfinished();
    signal(number, SIG_DFL); /* so that the parent sees what ended us */
    raise(number);
}

static sigset_t interrupt_set(void) {
    sigset_t set;
    sigemptyset(&set);
    for (int i = 0; i < COUNT_OF(interrupts); i++)
        sigaddset(&set, interrupts[i]);
    return set;
}

void catch_interrupts(void) {
    owner = pthread_self();
    atexit(remove_unfinished); /* OpenMP exits if it cannot start a thread */
    const struct sigaction action = {.sa_handler = on_interrupt, .sa_mask = interrupt_set()};
    for (int i = 0; i < COUNT_OF(interrupts); i++) {
        struct sigaction old;
        if (sigaction(interrupts[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(interrupts[i], &action, NULL);
    }
}

static void mask_interrupts(int how) {
    const int error = errno;
    const sigset_t set = interrupt_set();
    pthread_sigmask(how, &set, NULL);
    errno = error;
}

void hold_interrupts(void) {
    mask_interrupts(SIG_BLOCK);
}

void allow_interrupts(void) {
    mask_interrupts(SIG_UNBLOCK);
}

void remove_on_interrupt(const char *path) {
    int slot = 0;
    while (slot < COUNT_OF(unfinished) && unfinished[slot])
        slot++;
    assert(slot < COUNT_OF(unfinished));
    unfinished[slot] = path;
}

void keep_on_interrupt(const char *path) {
    for (int i = 0; i < COUNT_OF(unfinished); i++)
        if (unfinished[i] == path)
            unfinished[i] = NULL;
}
