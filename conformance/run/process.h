/* A worker process, as the harness sees it. */
#ifndef OPC_PROCESS_H
#define OPC_PROCESS_H

#include <sys/types.h>

#include "conformance/worker/channel.h"
#include "ref/core/text.h"

#define OPC_DEFAULT_TIMEOUT 60
#define OPC_DEFAULT_LAUNCH_SECONDS 0.5 /* after which Linux resets a Mali */

/* What every worker of a command is told. Strings may be NULL. */
typedef struct {
    const char *build_options, *kernel_dir, *golden;
    const char *program;   /* the command of --program */
    double timeout;        /* seconds for a build, or for a small case */
    double launch_seconds; /* see opc_limits */
    bool verbose;          /* what a driver prints is passed on */
    int exchange;          /* a descriptor to pass on, or 0 */
    bool alone;            /* it is being timed, and no other worker wants its cores */
} opc_setup;

/* Loading a driver takes as long whatever the case, so a short time-out does not apply to it. */
static inline double opc_start_timeout(const opc_setup *setup)
{
    return setup->timeout > 10 ? setup->timeout : 10;
}

typedef struct {
    pid_t pid; /* 0 if none is running */
    opc_channel channel;
    int output;      /* the pipe that takes whatever the driver prints, or -1 after its end */
    char tail[1536]; /* the end of that */
    size_t tail_length;
    bool verbose;
} opc_process;

/* `library` is the one driver that the worker may load, or NULL. See worker.h for `role`. */
opc_status opc_process_start(opc_process *process, const char *library, const char *role,
                             const opc_setup *setup);

/*
 * Waits for any of the processes to send something or to end, for at most `seconds` and less if a
 * signal comes. Sets `ended[i]` for each one that will send no more.
 */
void opc_processes_wait(opc_process *const *processes, int count, double seconds, bool *ended);

/*
 * The clock of time-outs. Whoever waits for workers reads it at least once a wait, so a longer gap
 * means that the job was suspended, and does not count.
 */
double opc_time_awake(void);

/* Whether someone has suspended the process. */
bool opc_process_is_suspended(const opc_process *process);

/* Kills the process and its children, if it is running. */
void opc_process_stop(opc_process *process);

/* Stops a process that has ended or has hung, and says how. `cause` is a signal's name, or the
 * like. */
void opc_process_explain(opc_process *process, bool hung, opc_text *cause, opc_text *reason);

/* From now on, SIGINT, SIGTERM and SIGHUP only set what opc_interruption() returns. Under nohup,
 * SIGHUP stays ignored. */
void opc_catch_interruptions(void);
int opc_interruption(void);

#endif
