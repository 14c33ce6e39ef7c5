/*
 * A plan's buffers between guards of poison, and the verdict on what a device left in them. A
 * device only makes room for each region, has it filled, runs the launches, and has it inspected.
 */
#ifndef OPC_GUARDS_H
#define OPC_GUARDS_H

#include "conformance/plan/plan.h"
#include "ref/core/judge.h"

/* The buffers of a small plan share one region, so that a check is one write and one read. */
#define OPC_SHARED_BYTES (4 << 20)

/* Every worker keeps that region, so on a small device it is smaller. */
static inline size_t opc_shared_bytes(const opc_limits *limits)
{
    return (size_t)fmin(OPC_SHARED_BYTES,
                        fmin((double)limits->largest_buffer, (double)limits->memory / 1024));
}

/* Where a buffer lies: guards from `begin` to `start`, and from its data's end to `end`. */
typedef struct {
    int region;
    size_t begin, start, end;
} opc_place;

/* A zeroed one can serve any number of plans in turn. */
typedef struct {
    const opc_plan *plan;
    const opc_inputs *inputs;
    const opc_result *result;

    bool shared; /* or else each buffer is a region, which a device in host memory can map */
    int regions;
    size_t bytes[OPC_MAX_BUFFERS];
    opc_place place[OPC_MAX_BUFFERS];

    opc_verdict verdict; /* on the output, its padding, the guards and the inputs */
    void *dense;         /* the output, until the device's next run */

    uint8_t *sent; /* what the shared region was filled with */
    uint64_t serial;
    void *gathered;
} opc_guarded;

void opc_guarded_lay_out(opc_guarded *memory, const opc_plan *plan, const opc_inputs *inputs,
                         const opc_result *result);

/* Writes all of a region's bytes. */
opc_status opc_guarded_fill(opc_guarded *memory, int region, void *data);

/*
 * Judges a region after the launches. Region 0 holds the output and comes last, so that a device
 * can free the others before the output is gathered; its bytes must stay until the device's next
 * run.
 */
opc_status opc_guarded_inspect(opc_guarded *memory, int region, void *data);

void opc_guarded_release(opc_guarded *memory);

/* One buffer as a launch finds it, with `guard` bytes on each side. */
opc_status opc_buffer_initial(const opc_plan *plan, const opc_buffer *buffer, size_t guard,
                              const opc_inputs *inputs, const opc_result *result, uint8_t *bytes);

#endif
