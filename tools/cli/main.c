/* Finds the subcommand and hands the command line to it. */
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "conformance/worker/worker.h"
#include "tools/cli/command.h"

const char *argp_program_version = PACKAGE_STRING;
char *const *opc_command_line;

const opc_command opc_commands[] = {
    {"devices", opc_devices_command, "List the OpenCL devices and the host's SIMD tiers"},
    {"list", opc_list_command, "Print the canonical lines of a selection of cases"},
    {"run", opc_run_command, "Check devices against the references"},
    {"kernel", opc_kernel_command, "Print the source that a case is run with"},
    {"eval", opc_eval_command, "Compute one case, from and to .npy files"},
    {"reduce", opc_reduce_command, "Shrink a failing case, and write a standalone reproducer"},
    {"report", opc_report_command, "Merge the results of shards or devices into one report"},
    {"diff", opc_diff_command, "List what changed between two runs"},
    {"golden", opc_golden_command, "Write, verify or compare with a golden dataset"},
    {"bench", opc_bench_command, "Time the kernels and references that pass"},
    {"help", opc_help_command, "Describe a command, an op's keys, or the post-ops"},
    {0},
};

int opc_refuse(void)
{
    fprintf(stderr, "opcert: %s\n", opc_error());
    return OPC_EXIT_USAGE;
}

const opc_command *opc_command_find(const char *name)
{
    for (const opc_command *command = opc_commands; command->name; command++)
        if (!strcasecmp(command->name, name))
            return command;
    return NULL;
}

int opc_command_run(const opc_command *command, int argc, char **argv)
{
    char name[32];
    snprintf(name, sizeof name, "opcert %s", command->name);
    /* argp reorders its arguments, and the results keep them as they were typed. */
    char **copy = calloc((size_t)argc + 1, sizeof *copy);
    if (!copy)
        return OPC_EXIT_USAGE;
    memcpy(copy, argv, (size_t)argc * sizeof *copy);
    copy[0] = name;
    int status = opc_expand_abbreviations(command->name, argc, copy) == OPC_OK
                     ? command->run(argc, copy)
                     : opc_refuse();
    free(copy);
    return status;
}

static int dispatch(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : "";
    const opc_command *command = opc_command_find(word);
    if (command)
        return opc_command_run(command, argc - 1, argv + 1);
    /* A runner of GoogleTest names only the program, and may put its option anywhere. */
    for (int i = 1; i < argc; i++)
        if (!strncmp(argv[i], "--gtest_", strlen("--gtest_")) && strcmp(word, "worker") != 0)
            return opc_command_run(opc_command_find("run"), argc, argv);
    if (!strcmp(word, "worker"))
        return opc_worker_main(argc - 1, argv + 1);
    if (!strcmp(word, "launch"))
        return opc_launch_command(argc - 1, argv + 1);
    if (!strcmp(word, "--version") || !strcmp(word, "-V"))
        return puts(PACKAGE_STRING) < 0;
    bool asked = !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "-?");
    if (argc > 1 && !asked) {
        opc_set_error("unknown command '%s'; `opcert --help` lists them", word);
        return opc_refuse();
    }
    opc_print_overview(asked ? stdout : stderr);
    return asked ? OPC_EXIT_PASS : OPC_EXIT_USAGE;
}

/* A file that took a closed standard descriptor would receive the console's text. */
static void open_standard_descriptors(void)
{
    int file;
    while ((file = open("/dev/null", O_RDWR)) >= 0 && file <= STDERR_FILENO)
        continue;
    if (file >= 0)
        close(file);
}

int main(int argc, char **argv)
{
    open_standard_descriptors();
    opc_command_line = argv;
    argp_err_exit_status = OPC_EXIT_USAGE;
    signal(SIGXFSZ, SIG_IGN); /* a file-size limit is then an error, as a full disk is */
    int status = dispatch(argc, argv);
    if ((fflush(stdout) || ferror(stdout)) && status == OPC_EXIT_PASS) {
        opc_set_error("cannot write to standard output: %s", strerror(errno));
        return opc_refuse();
    }
    if (opc_interruption()) {
        signal(opc_interruption(), SIG_DFL);
        raise(opc_interruption());
    }
    return status;
}
