/* What an op gives the library: its keys, its properties, its shape rule and its scalar reference.
 */
#ifndef OPC_OP_H
#define OPC_OP_H

#include "ref/core/case.h"
#include "ref/core/range.h"

enum {
#define OPC_OP(name) OPC_OP_##name,
#include "ref/core/op_list.h"
#undef OPC_OP
    OPC_OPS
};

/* So many ops at the head of op_list.h were in release 1.0. */
#define OPC_RELEASED_OPS 7

/* For `precisions` in opc_op. */
#define OPC_FLOAT_PRECISIONS \
    (1u << OPC_PRECISION_TF32 | 1u << OPC_PRECISION_BF16 | 1u << OPC_PRECISION_F16)

/* One run of a reference. */
typedef struct {
    const opc_case *c;
    const void *const *input; /* dense */
    opc_model model;
    void *state; /* the op's, from `prepare`; released with free() */
    /*
     * Whether, on an IEEE 754 device, each output has only one right f32 or s32 value before the
     * post-ops. It starts true, and `prepare` clears it.
     */
    bool exact;
    bool ends_in_product; /* set by `prepare`: a following addition may fuse with it */
    bool scalar_only;     /* set by `prepare`, for a rare setting that its SIMD code lacks */
    opc_result *result;
} opc_job;

/*
 * One output before its post-ops: an s32 if the case is `integer`, or else an f64 and its range.
 * A NaN value with a range of numbers accepts both a NaN and those numbers, as nan=either needs.
 */
typedef struct {
    double value;
    opc_range range;
} opc_element;

struct opc_op {
    int index;
    const char *name, *summary, *example;
    const opc_key *keys; /* ended by a row of zeros */

    /* A bit for each opc_type or opc_layout of the sources, and layout of the output, to refuse. */
    unsigned refused_types, refused_layouts;
    /* Each output is a sum of products of independent inputs, so the aggregate test applies. */
    bool sums_products;
    /* It sums floats, and so has the key `accumulate`. */
    bool accumulates;
    /* A bit for each opc_precision that it takes beside `full`. With any, it has that key. */
    unsigned precisions;
    /* dst = src, so that its kernels can apply post-ops for any other op. One op says this. */
    bool is_identity;

    /*
     * Validates the keys, declares the inputs, and sets dst.shape and the properties that depend on
     * the keys: see opc_case.
     */
    opc_status (*check)(opc_case *c);

    /* Optional. Refuses values that a caller gives for an input, if the op has no meaning for them.
     */
    opc_status (*check_values)(const opc_case *c, int input, const void *dense);

    /* Optional. Changes an input that the case's fill has just made: to put -Inf in a mask, say. */
    void (*shape_values)(const opc_case *c, int input, void *dense);

    /* Optional. Studies the inputs once, for both the scalar and the SIMD reference. */
    opc_status (*prepare)(opc_job *job);

    /*
     * The specification, in one of two forms: the output at logical coordinates `at`, or the whole
     * row (see opc_case) that starts there, for an op whose outputs share most of their work.
     */
    opc_element (*scalar)(const opc_job *job, const int64_t *at);
    opc_status (*scalar_row)(const opc_job *job, const int64_t *at, opc_element *row);
};

#define OPC_OP(name) extern const opc_op opc_##name##_op;
#include "ref/core/op_list.h"
#undef OPC_OP

extern const opc_op *const opc_ops[OPC_OPS];

opc_status opc_op_find(const char *name, const opc_op **op);

/* Loading or storing a value of `type` may flush it if its magnitude is below this. */
static inline double opc_storage_flush(const opc_job *job, opc_type type)
{
    return job->model.embedded && type == OPC_F16 ? 0x1p-14 : 0;
}

/* An input element as it is loaded. */
opc_element opc_input_element(const opc_job *job, int input, int64_t index);

static inline opc_element opc_exactly(double value)
{
    return (opc_element){value, {value, value}};
}

/* A minimum or maximum that met a NaN, by the case's `nan` key. `ignoring` is that of the rest. */
static inline opc_element opc_met_nan(const opc_case *c, opc_element ignoring)
{
    if (c->nan == OPC_NAN_PROPAGATE && !opc_is_open(ignoring.range))
        return opc_exactly(NAN);
    return c->nan == OPC_NAN_IGNORE ? ignoring : (opc_element){NAN, ignoring.range};
}

#endif
