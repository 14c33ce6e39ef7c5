/*
 * The plan for a user's own OpenCL kernel, as Python's opcert.Launch describes it:
 *
 *   {"source", "kernel", "options", "global": [...], "local": [...], "profile": an opc_profile,
 *    "arguments": [...]}
 *
 * "local" is empty to leave the choice to the driver. An argument is one of
 *
 *   {"tensor": name}         a pointer to that tensor of the case, packed
 *   {"array": [start, size]} a pointer to those bytes of the exchange file, which must not change
 *   {"value": [bytes...]}    passed by value
 *   {"local": size}          so many bytes of local memory
 */
#ifndef OPC_USER_LAUNCH_H
#define OPC_USER_LAUNCH_H

#include <jansson.h>

#include "conformance/plan/plan.h"

/* The plan must be released either way. `model` becomes that of the profile. */
opc_status opc_user_launch_plan(json_t *launch, int exchange, const opc_case *c,
                                const opc_limits *limits, opc_plan *plan, opc_model *model);

#endif
