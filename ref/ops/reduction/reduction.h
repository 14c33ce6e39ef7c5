#ifndef OPC_REDUCTION_H
#define OPC_REDUCTION_H

#include "ref/core/row.h"

typedef enum {
    OPC_REDUCTION_SUM,
    OPC_REDUCTION_MEAN,
    OPC_REDUCTION_PROD,
    OPC_REDUCTION_MIN,
    OPC_REDUCTION_MAX,
    OPC_REDUCTION_ARGMIN,
    OPC_REDUCTION_ARGMAX,
} opc_reduction_mode;

extern const char *const opc_reduction_modes[];

typedef struct {
    opc_shape src;
    opc_numbers axes;
    opc_reduction_mode mode;
    opc_rows rows; /* derived: row i gives output i */
} opc_reduction_params;

static inline const opc_reduction_params *opc_reduction_of(const opc_case *c)
{
    return (const opc_reduction_params *)c->params;
}

static inline bool opc_reduction_selects(opc_reduction_mode mode)
{
    return mode >= OPC_REDUCTION_MIN;
}

static inline bool opc_reduction_gives_index(opc_reduction_mode mode)
{
    return mode >= OPC_REDUCTION_ARGMIN;
}

static inline bool opc_reduction_takes_least(opc_reduction_mode mode)
{
    return mode == OPC_REDUCTION_MIN || mode == OPC_REDUCTION_ARGMIN;
}

/* What a row of floats holds. The job's state is the opc_grid of src. */
typedef struct {
    double result;
    double size;  /* the sum of the finite magnitudes, or the product of those above 1 */
    double terms; /* that are not 0 in a sum, or not 1 or -1 in a product */
} opc_row_terms;

/* The output of mode=sum or mode=mean, and of mode=prod. */
opc_element opc_reduction_sum(const opc_job *job, const opc_row_terms *row);
opc_element opc_reduction_product(const opc_job *job, const opc_row_terms *row);

void opc_reduction_shape_values(const opc_case *c, int input, void *dense);
opc_element opc_reduction_row(const opc_job *job, int64_t row);

#endif
