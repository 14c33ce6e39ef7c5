/* Puts a faulty simulated device through a case and its twins, an output at a time. */
#ifndef OPC_TWINS_TRIAL_H
#define OPC_TWINS_TRIAL_H

#include "ref/core/twins.h"

typedef enum {
    ALL_ZERO,
    LOST_LAST_TERM,
    LOST_MIDDLE_TERM,
    SCALED,
    HALF_SUMS,
    TF32_FACTORS,
    LARGEST_OFF, /* the only one that is also tried on cases without a sum */
    FAULTS
} fault;

typedef enum {
    FAILS_CASE,
    FAILS_TWIN,
    UNCHANGED, /* the fault leaves the twins' operands and sums as they were */
    NO_EFFECT, /* it changes those but no output, as in a softmax of one element */
    ZERO_TERM, /* the term is 0 in each sum of fill=exact, and the other twins are too wide */
    ALLOWED,   /* by the case's `accumulate` or `precision` */
    ESCAPES,
    OUTCOMES
} outcome;

/* For a case that sums: the outcome of each fault before LARGEST_OFF. */
opc_status try_faulty_sums(const opc_case *c, opc_twin_mode mode, outcome outcomes[FAULTS]);

/* For a case with an f32 output: that of an error of 0.1% in the largest element. */
opc_status try_largest_off(const opc_case *c, opc_twin_mode mode, outcome *result);

#endif
