/* The scalar reference's last part: post-ops and the conversion to the output's type. */
#ifndef OPC_SCALAR_H
#define OPC_SCALAR_H

#include "ref/core/op.h"

/* Bit patterns of the output's type. An open interval is -Inf to +Inf, or a whole integer type. */
typedef struct {
    uint32_t expected, lo, hi;
} opc_answer;

/*
 * `e` is the op's output at dense position `index`. Unless it is NULL, `before` receives the value
 * that enters each post-op.
 */
opc_answer opc_scalar_trace(const opc_job *job, int64_t index, opc_element e, opc_element *before);

static inline opc_answer opc_scalar_answer(const opc_job *job, int64_t index, opc_element e)
{
    return opc_scalar_trace(job, index, e, NULL);
}

#endif
