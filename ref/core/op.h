/* What an op gives the library: its keys, its shape rule and its scalar reference. */
#ifndef OPC_OP_H
#define OPC_OP_H

#include "ref/core/case.h"
#include "ref/core/range.h"

enum {
#define OPC_OP(name) OPC_OP_##name,
#include "ref/ops/list.h"
#undef OPC_OP
    OPC_OPS
};

/* One run of a reference. */
typedef struct {
    const opc_case *c;
    const void *const *input; /* dense */
    opc_model model;
    void *state; /* the op's, from `prepare`; released with free() */
    bool sharp;  /* set by `prepare`: on an IEEE device the op's result is one f32 or s32 value */
    bool ends_in_product; /* set by `prepare`: a following addition may fuse with it */
    opc_result *result;
} opc_job;

/* One output before its post-ops: an s32 if the case is `integer`, or else an f64 and its range. */
typedef struct {
    double value;
    opc_range range;
} opc_element;

struct opc_op {
    int index;
    const char *name, *summary, *example;
    const opc_key *keys; /* ended by a row of zeros */

    /* Validates the keys, declares the inputs, and sets dst.shape and the other derived fields. */
    opc_status (*check)(opc_case *c);

    /* Studies the inputs, for both the scalar and the SIMD reference. May be NULL: it is sharp. */
    opc_status (*prepare)(opc_job *job);

    /* The specification: the output at logical coordinates `at`. */
    opc_element (*scalar)(const opc_job *job, const int64_t *at);
};

#define OPC_OP(name) extern const opc_op opc_##name##_op;
#include "ref/ops/list.h"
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

#endif
