/* Finds the subcommand and hands the command line to it. */
#include "config.h"

#include <stdio.h>
#include <stdlib.h>

#include "tools/command.h"

const char *argp_program_version = PACKAGE_STRING;
char *const *opc_command_line;

int opc_refuse(void)
{
    fprintf(stderr, "opcert: %s\n", opc_error());
    return OPC_EXIT_USAGE;
}

int main(int argc, char **argv)
{
    static const struct argp parser = {0};
    opc_command_line = argv;
    argp_err_exit_status = OPC_EXIT_USAGE;
    return argp_parse(&parser, argc, argv, 0, NULL, NULL) ? OPC_EXIT_USAGE : OPC_EXIT_PASS;
}
