/* What the golden commands share. */
#ifndef OPC_GOLDEN_COMMAND_H
#define OPC_GOLDEN_COMMAND_H

#include "datasets/golden.h"
#include "tools/cli/command.h"

typedef struct {
    const char *dir, *outputs;
    opc_selector selector;
    opc_judging judging;
    const opc_tier *tier;
    opc_recorder_options reports;
} opc_golden_request;

/* Each returns the exit status. */
int opc_golden_write_command(const opc_golden_request *request, const opc_selection *selection);
int opc_golden_verify_command(const opc_golden_request *request, const opc_selection *selection);
int opc_golden_compare_command(const opc_golden_request *request, const opc_selection *selection);

#endif
