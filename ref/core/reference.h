/* Runs a reference, scalar or SIMD, over a whole case. */
#ifndef OPC_REFERENCE_H
#define OPC_REFERENCE_H

#include "ref/core/op.h"
#include "ref/core/tier.h"

/* A case's dense inputs. */
typedef struct {
    const void *data[OPC_MAX_INPUTS];
    void *owned[OPC_MAX_INPUTS];
    bool generated; /* all hold the case's own values, so what its fill promises is true */
} opc_inputs;

/* Borrows each of `given`, and fills the inputs for which it, or its entry, is NULL. */
opc_status opc_inputs_make(const opc_case *c, const void *const *given, opc_inputs *inputs);

/* The same, filled as opc_fill_for() does. */
opc_status opc_inputs_make_for(const opc_case *c, const void *const *given, const opc_model *model,
                               opc_inputs *inputs);
void opc_inputs_release(opc_inputs *inputs);

struct opc_result {
    opc_case c;
    opc_model model;
    bool generated;
    /* Dense, of the output's type. lo and hi may be NULL where they would equal `expected`. */
    void *expected, *lo, *hi;
    void *prior;   /* a copy of what a `sum` step adds to, or NULL */
    bool *flushed; /* NULL, or whether each output may be a flushed zero, which has either sign */
};

/* Sets up an empty result for opc_result_compute(), or for values that the caller has stored. */
opc_result *opc_result_new(const opc_case *c, const opc_model *model, bool generated);

/*
 * `tier` is NULL for the scalar reference, which also serves for f16 in the embedded profile: no
 * tier knows its flushing. A result may be computed again, in the same memory.
 */
opc_status opc_result_compute(opc_result *result, const opc_inputs *inputs, const opc_tier *tier);

/* Both steps. */
opc_status opc_compute(const opc_case *c, const opc_inputs *inputs, const opc_model *model,
                       const opc_tier *tier, opc_result **out);

/* Whether a zero must have the expected sign, unless it is `flushed`. */
bool opc_result_keeps_signs(const opc_result *result);

/* Sets `flushed`. Computing a result does this; one whose values were stored needs it done. */
opc_status opc_result_find_flushed(opc_result *result, const opc_inputs *inputs,
                                   const opc_tier *tier);

/* For the references: gives the result its lo and hi. */
opc_status opc_result_add_bounds(opc_result *result);

/* Whether every interval is the expected value alone. */
bool opc_result_is_exact(const opc_result *result);

/* The first element whose value or interval differs in any bit, or -1. */
int64_t opc_result_difference(const opc_result *a, const opc_result *b);

/* Readies the scalar code for single rows of a result. job->state is to be freed either way. */
opc_status opc_job_start(const opc_result *result, const opc_inputs *inputs, opc_job *job);

/* The op's outputs, before post-ops, in the row that holds dense position `index`. */
opc_status opc_job_row(const opc_job *job, int64_t index, int64_t *first, opc_element *row);

/* Recomputes some elements with the scalar code; `agrees` if the result has their bits. */
opc_status opc_result_confirm(const opc_result *result, const opc_inputs *inputs,
                              const int64_t *indices, int count, bool *agrees);

#endif
