#include "ref/core/base.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

static _Thread_local char last_error[4096];

void opc_set_error(const char *format, ...)
{
    char message[sizeof last_error];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    memcpy(last_error, message, strlen(message) + 1);
}

const char *opc_error(void)
{
    return last_error;
}

void *opc_alloc(size_t bytes)
{
    /* Faulting in a large tensor by small pages takes longer than most ops do. */
    const size_t huge_page = 2 << 20;
    bool large = bytes >= 4 * huge_page;
    void *memory = NULL;
    if (posix_memalign(&memory, large ? huge_page : 64, bytes ? bytes : 1))
        return NULL;
    if (large)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

fenv_t opc_reset_floats(void)
{
    fenv_t saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}

void opc_restore_floats(const fenv_t *saved)
{
    fesetenv(saved);
}

/* OpenMP would wait for ever for the parent's threads, whoever started them. */
static bool forked;

static void note_fork(void)
{
    forked = true;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

bool opc_use_threads(double work)
{
    return work > OPC_THREAD_WORK && !forked;
}

double opc_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
