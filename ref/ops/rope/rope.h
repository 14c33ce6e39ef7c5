#ifndef OPC_ROPE_H
#define OPC_ROPE_H

#include "ref/core/op.h"
#include "ref/core/sum.h"

enum { OPC_ROPE_SRC, OPC_ROPE_COS, OPC_ROPE_SIN };

typedef enum { OPC_ROPE_HALVES, OPC_ROPE_PAIRS } opc_rope_mode;

typedef struct {
    opc_shape src;
    opc_rope_mode mode;
    int64_t dims;    /* as the line has it: OPC_AUTO for the whole row */
    int64_t rotated; /* the elements of a row that turn */
} opc_rope_params;

static inline const opc_rope_params *opc_rope_of(const opc_case *c)
{
    return (const opc_rope_params *)c->params;
}

/* The job's state. */
typedef struct {
    opc_sum_bound sum; /* without error if no product or sum can round */
    /* An element of src, or of a table, may be flushed if its magnitude is below this. */
    double src_flush, table_flush;
} opc_rope_bound;

#endif
