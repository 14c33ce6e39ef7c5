#include "conformance/run/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "conformance/report/escape.h"

#define LONGEST_WAIT 0.25 /* seconds */

static const int interrupting[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t interruption;

static void note_interruption(int number)
{
    interruption = number;
}

void opc_catch_interruptions(void)
{
    struct sigaction action = {.sa_handler = note_interruption, .sa_flags = SA_RESTART};
    for (int i = 0; i < OPC_COUNT(interrupting); i++) {
        struct sigaction before;
        sigaction(interrupting[i], NULL, &before);
        /* A shell ignores SIGINT for each command that it starts in the background. */
        if (before.sa_handler != SIG_IGN || interrupting[i] == SIGINT)
            sigaction(interrupting[i], &action, NULL);
    }
}

int opc_interruption(void)
{
    return interruption;
}

/*
 * ocl-icd takes a library's name from the first variable, and the Khronos loader from the second.
 * The harness reads neither once it has listed the drivers.
 */
static void set_environment(const char *library, const opc_setup *setup)
{
    if (library) {
        setenv("OCL_ICD_VENDORS", library, true);
        setenv("OCL_ICD_FILENAMES", library, true);
    }
    if (!setup->alone)
        setenv("OMP_WAIT_POLICY", "passive", false);
}

static char *or_empty(const char *argument)
{
    return (char *)(argument ? argument : "");
}

/*
 * In a group of its own, Ctrl-C reaches only the harness, and one kill takes a driver's children.
 * A scheduler signals every process of a job, so a worker blocks what would end it: only the
 * harness does that, and a worker's death is always its driver's doing.
 */
static int spawn(pid_t *pid, const char *role, const opc_setup *setup, int channel, int output)
{
    char seconds[32];
    snprintf(seconds, sizeof seconds, "%a", setup->launch_seconds);
    char *argv[] = {"opcert",
                    "worker",
                    (char *)role,
                    or_empty(setup->build_options),
                    or_empty(setup->kernel_dir),
                    or_empty(setup->golden),
                    seconds,
                    or_empty(setup->program),
                    NULL};
    const char *program = getenv("OPCERT_WORKER");
    int exchange =
        setup->exchange ? fcntl(setup->exchange, F_DUPFD_CLOEXEC, OPC_EXCHANGE_FD + 1) : -1;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, channel, OPC_CHANNEL_FD);
    if (exchange >= 0)
        posix_spawn_file_actions_adddup2(&actions, exchange, OPC_EXCHANGE_FD);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t blocked;
    sigemptyset(&blocked);
    for (int i = 0; i < OPC_COUNT(interrupting); i++)
        sigaddset(&blocked, interrupting[i]);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawn(pid, program ? program : "/proc/self/exe", &actions, &attributes, argv,
                            environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (exchange >= 0)
        close(exchange);
    return error;
}

opc_status opc_process_start(opc_process *process, const char *library, const char *role,
                             const opc_setup *setup)
{
    int channel[2] = {-1, -1}, output[2] = {-1, -1};
    pid_t pid = 0;
    set_environment(library, setup);
    int error =
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) || pipe2(output, O_CLOEXEC)
            ? errno
            : spawn(&pid, role, setup, channel[1], output[1]);
    close(channel[1]);
    close(output[1]);
    if (error) {
        close(channel[0]);
        close(output[0]);
        return opc_fail("cannot start a worker: %s", strerror(error));
    }
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    *process = (opc_process){
        .pid = pid, .channel = {.fd = channel[0]}, .output = output[0], .verbose = setup->verbose};
    return OPC_OK;
}

/* Returns whether there may be more to read at once. */
static bool read_output(opc_process *process)
{
    char buffer[sizeof process->tail + 1];
    ssize_t got = read(process->output, buffer, sizeof process->tail);
    if (got == 0) {
        close(process->output);
        process->output = -1;
    }
    if (got <= 0)
        return false;
    size_t kept =
        (size_t)opc_min((int64_t)process->tail_length, (int64_t)sizeof process->tail - got);
    memmove(process->tail, process->tail + process->tail_length - kept, kept);
    for (ssize_t i = 0; i < got; i++)
        process->tail[kept++] = buffer[i] = (char)(buffer[i] ? buffer[i] : ' ');
    process->tail_length = kept;
    buffer[got] = '\0';
    if (process->verbose)
        opc_put_block(stderr, OPC_FOR_TERMINAL, buffer);
    return true;
}

/* A driver's child may hold the channel open after the worker has died. */
static bool has_ended(const opc_process *process)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

bool opc_process_is_suspended(const opc_process *process)
{
    siginfo_t info = {0};
    return !waitid(P_PID, (id_t)process->pid, &info, WSTOPPED | WNOHANG | WNOWAIT) && info.si_pid;
}

double opc_time_awake(void)
{
    static double last, awake;
    double now = opc_now();
    awake += fmin(now - last, 2 * LONGEST_WAIT);
    last = now;
    return awake;
}

void opc_processes_wait(opc_process *const *processes, int count, double seconds, bool *ended)
{
    struct pollfd fds[2 * count];
    for (int i = 0; i < count; i++) {
        fds[2 * i] = (struct pollfd){processes[i]->channel.fd, POLLIN, 0};
        fds[2 * i + 1] = (struct pollfd){processes[i]->output, POLLIN, 0};
    }
    poll(fds, 2 * (nfds_t)count, (int)ceil(1000 * fmax(0, fmin(seconds, LONGEST_WAIT))));
    for (int i = 0; i < count; i++) {
        if (fds[2 * i + 1].revents)
            read_output(processes[i]);
        ended[i] = fds[2 * i].revents ? !opc_channel_fill(&processes[i]->channel)
                                      : has_ended(processes[i]);
    }
}

/* Returns the wait status. */
static int reap(opc_process *process)
{
    int status = 0;
    kill(-process->pid, SIGKILL);
    kill(process->pid, SIGKILL);
    /* A process that is stuck inside a kernel driver cannot be killed, and is left behind. */
    for (int i = 0; i < 10000 && waitpid(process->pid, &status, WNOHANG) == 0; i++)
        usleep(500);
    for (int i = 0; i < 64 && process->output >= 0 && read_output(process); i++)
        continue;
    if (process->output >= 0)
        close(process->output);
    opc_channel_close(&process->channel);
    process->pid = 0;
    return status;
}

void opc_process_stop(opc_process *process)
{
    if (process->pid)
        reap(process);
}

void opc_process_explain(opc_process *process, bool hung, opc_text *cause, opc_text *reason)
{
    int status = reap(process);
    if (hung) {
        opc_text_add(cause, "hang");
    } else if (WIFSIGNALED(status)) {
        const char *name = sigabbrev_np(WTERMSIG(status));
        opc_text_add(cause, "SIG%s", name ? name : "RT");
        opc_text_add(reason, "the process was killed by %s (%s)", cause->data,
                     strsignal(WTERMSIG(status)));
    } else {
        opc_text_add(cause, "exit %d", WEXITSTATUS(status));
        opc_text_add(reason, "the process exited with status %d", WEXITSTATUS(status));
    }
    while (process->tail_length && process->tail[process->tail_length - 1] == '\n')
        process->tail_length--;
    if (process->tail_length)
        opc_text_add(reason, "\nIt last printed:\n%.*s", (int)process->tail_length, process->tail);
}
