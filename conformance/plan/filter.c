#include "conformance/plan/filter.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "conformance/plan/files.h"

enum { STREAMS = 3 }; /* standard input, output and error */

static opc_status run_script(const char *script, const char *const *arguments,
                             const int stream[STREAMS])
{
    const char *argv[16] = {"sh", "-c", script, "opcert"};
    for (int i = 0; arguments[i]; i++)
        argv[4 + i] = arguments[i];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAMS; i++)
        posix_spawn_file_actions_adddup2(&actions, stream[i], i);
    pid_t pid;
    int status = 1, error = posix_spawn(&pid, "/bin/sh", &actions, NULL, (char **)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return opc_fail("cannot start /bin/sh: %s", strerror(error));
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    char said[256] = "";
    if (!status)
        return OPC_OK;
    if (pread(stream[STDERR_FILENO], said, sizeof said - 1, 0) <= 0)
        return opc_fail("it gave no reason");
    return opc_fail("%.*s", (int)strcspn(said, "\n"), said);
}

static opc_status filter_through(const int stream[STREAMS], const char *script,
                                 const char *const *arguments, const char *input,
                                 opc_filtered *output)
{
    size_t length = strlen(input);
    if (stream[STREAMS - 1] < 0 || pwrite(stream[0], input, length, 0) != (ssize_t)length)
        return opc_fail("cannot make a file in memory: %s", strerror(errno));
    OPC_TRY(run_script(script, arguments, stream));
    output->length = (size_t)lseek(stream[STDOUT_FILENO], 0, SEEK_END);
    output->data = calloc(output->length + 1, 1);
    if (output->data &&
        pread(stream[STDOUT_FILENO], output->data, output->length, 0) == (ssize_t)output->length)
        return OPC_OK;
    free(output->data);
    output->data = NULL;
    return opc_no_memory();
}

opc_status opc_filter(const char *script, const char *const *arguments, const char *input,
                      opc_filtered *output)
{
    int stream[STREAMS];
    for (int i = 0; i < STREAMS; i++)
        stream[i] = memfd_create("filter", MFD_CLOEXEC);
    *output = (opc_filtered){0};
    opc_status status = filter_through(stream, script, arguments, input, output);
    for (int i = 0; i < STREAMS; i++)
        close(stream[i]);
    return status;
}

opc_status opc_to_spirv(const opc_program *program, const opc_limits *limits, opc_filtered *module)
{
    if (!limits->spirv_version)
        return opc_fail("the device does not take SPIR-V");
    char bits[16], version[32];
    snprintf(bits, sizeof bits, "%d", limits->address_bits);
    snprintf(version, sizeof version, "%d.%d", limits->spirv_version / 10,
             limits->spirv_version % 10);
    if (opc_filter(opc_files_text(&(opc_files){0}, "spirv.sh.in"),
                   (const char *[]){bits, version, program->options, NULL}, program->source,
                   module) != OPC_OK)
        return opc_fail("no SPIR-V was made: %s", opc_error());
    return OPC_OK;
}
