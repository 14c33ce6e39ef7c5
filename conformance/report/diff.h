/* What changed between two runs. */
#ifndef OPC_DIFF_H
#define OPC_DIFF_H

#include <stdio.h>

#include "ref/core/base.h"

/* Lists the changes from the first results folder to the second, and gives the exit status. */
opc_status opc_diff(FILE *out, const char *old_dir, const char *new_dir, int *exit_status);

#endif
