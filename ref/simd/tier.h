/* The SIMD references: one body of code, compiled once for each instruction set. */
#ifndef OPC_TIER_H
#define OPC_TIER_H

#include "ref/core/op.h"

typedef struct {
    const char *name;
    /* Fills in job->result with the scalar reference's bits. */
    opc_status (*run)(const opc_job *job);
} opc_tier;

#define OPC_MAX_TIERS 3

/* The tiers that this processor can run, slowest first. Returns their number. */
int opc_host_tiers(const opc_tier *tiers[OPC_MAX_TIERS]);

/* NULL on a processor that has none. */
const opc_tier *opc_best_tier(void);

/* "scalar" gives NULL, "cpu" the best tier and "cpu:NAME" that one, or an error if it is absent. */
opc_status opc_tier_find(const char *device, const opc_tier **tier);

#endif
