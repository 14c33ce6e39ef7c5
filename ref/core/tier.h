/* The SIMD references: one body of code, compiled once for each instruction set. */
#ifndef OPC_TIER_H
#define OPC_TIER_H

#include "ref/core/op.h"

/* The largest errors that a comparison has met so far, as in opc_verdict. */
typedef struct {
    int64_t max_ulp;
    double budget;
} opc_errors;

/* No tier's vector holds more elements. */
#define OPC_MAX_LANES 16

typedef struct opc_aim opc_aim;
typedef struct opc_batch opc_batch;

typedef struct {
    const char *name;
    /* Fills in job->result with the scalar reference's bits. */
    opc_status (*run)(const opc_job *job);

    /*
     * These save the scalar code's time, and decide nothing. Each passes over some of the elements
     * from `begin` up to `end`, and returns where it stopped. The first passes only over those that
     * lie in an interval that is not open, with errors no larger than those `seen`, and stops at
     * the start of a vector. The second passes over those that refuse these bits.
     */
    int64_t (*skip_right)(const opc_result *result, const void *actual, int64_t begin, int64_t end,
                          opc_errors seen);
    int64_t (*skip_refusing)(const opc_result *result, uint32_t bits, int64_t begin, int64_t end);

    /* The slowest loop of the fills: carried() of ref/core/ties.c, for each element of a batch. */
    void (*carry_ties)(const opc_aim *aim, opc_type type, bool integer_source, opc_batch *batch);
} opc_tier;

#define OPC_MAX_TIERS 3

/* The tiers that this processor can run, slowest first. Returns their number. */
int opc_host_tiers(const opc_tier *tiers[OPC_MAX_TIERS]);

/* NULL on a processor that has none. */
const opc_tier *opc_best_tier(void);

/* "scalar" gives NULL, "cpu" the best tier and "cpu:NAME" that one, or an error if it is absent. */
opc_status opc_tier_find(const char *device, const opc_tier **tier);

#endif
