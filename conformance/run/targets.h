/* Which checks a case gets. */
#ifndef OPC_TARGETS_H
#define OPC_TARGETS_H

#include "conformance/cases/selection.h"
#include "conformance/run/fleet.h"

typedef struct {
    int count;
    opc_target item[64];
    char fitted[OPC_MAX_KERNEL_LINE + 1]; /* a sample's kernel, as the one OpenCL device gets it */
} opc_targets;

/* Adds the case's checks on one device, as the options and the case's sample ask. They borrow
 * from both. */
void opc_add_targets(opc_targets *targets, const opc_fleet_options *options,
                     const opc_device *device, const opc_case *c, const opc_sample *sample);

opc_status opc_count_checks(const opc_fleet_options *options, const opc_fleet *fleet,
                            const opc_selection *selection, int64_t *checks);

#endif
