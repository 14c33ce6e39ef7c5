/* The comparison: is an output a right answer, and how close to wrong did it come? */
#ifndef OPC_JUDGE_H
#define OPC_JUDGE_H

#include "ref/core/reference.h"

#define OPC_SHOWN 8     /* wrong elements that a verdict lists */
#define OPC_MAP_SIDE 64 /* the most cells along a side of the map of wrong elements */

/* A verdict with several faults is named for the last in this order. */
typedef enum {
    OPC_NO_FAULT,
    OPC_REFERENCES_DIFFER, /* a SIMD tier's bits or intervals are not the scalar code's */
    OPC_ERROR_TOO_LARGE,   /* each element is in its interval, but the aggregate test fails */
    OPC_DIRTY_PADDING,
    OPC_WRONG_VALUE,
    OPC_NEVER_WRITTEN,
    OPC_INPUT_CHANGED,
    OPC_OUT_OF_BOUNDS,
} opc_fault;

const char *opc_fault_name(opc_fault fault);

typedef struct {
    opc_fault fault;
    int64_t wrong;  /* elements outside their intervals */
    int64_t open;   /* elements that any value would satisfy: counted, never verified */
    double max_ulp; /* the largest distance from the expected value, in steps of the output type */
    double budget;  /* the largest error over its allowed error; above 1 only in a failure */
    int shown;
    int64_t index[OPC_SHOWN];
    uint32_t actual[OPC_SHOWN];
    char note[160]; /* for a fault that no wrong element shows */

    /*
     * If `wrong`: the output as a picture, its last axis across and the others down, shrunk to fit.
     * Bit x of map[y] says that the cell holds a wrong element.
     */
    int map_width, map_height;
    uint64_t map[OPC_MAP_SIDE];
} opc_verdict;

/* Whether the element at `index` may have these bits. */
bool opc_accepts(const opc_result *result, int64_t index, uint32_t bits);

/*
 * The aggregate test's limit on the sum of ((actual - expected) / side)^2 over the finite
 * quotients, where side is (hi - lo) / 2 + |expected| * 2^-24. It is 0 where the test does not
 * apply.
 */
double opc_aggregate_limit(const opc_result *result);

void opc_judge_dense(const opc_result *result, const void *actual, opc_verdict *verdict);

/* Also checks halo and spare lanes. `dense` holds the same output, gathered; it may be `packed`. */
opc_status opc_judge_packed(const opc_result *result, const void *packed, const void *dense,
                            opc_verdict *verdict);

/* Records a fault outside the output's elements. */
void opc_verdict_add(opc_verdict *verdict, opc_fault fault, const char *format, ...)
    OPC_PRINTF(3, 4);

/* A line that names the fault, and one for each element shown. No newline at the end. */
void opc_text_add_verdict(opc_text *text, const opc_result *result, const opc_verdict *verdict);
void opc_text_add_element(opc_text *text, opc_type type, uint32_t bits);

/* An interval that reaches further than this share of its value could hide factors cut to TF32. */
#define OPC_WIDE_SHARE 0x1p-10

/*
 * Whether nine in ten outputs have wide or open intervals, or are zero, saturated or NaN, so that
 * passing proves little. Among fewer than 16 outputs those values are chance, and do not count.
 */
bool opc_result_is_weak(const opc_result *result);

/* What every command says of weak cases. */
#define OPC_WEAK_MEANING "outputs mostly zero, saturated, open or in wide intervals"
#define OPC_WEAK_HINT "--twins adds cases that are sharp where these are not"

#endif
