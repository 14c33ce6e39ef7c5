/* OpenCL C's operators, built-in functions and conversions, on one component. */
#ifndef OPC_ARITHMETIC_H
#define OPC_ARITHMETIC_H

#include "ocl/generator/tree.h"

/* An integer, extended by its sign if it has one; or the bits of an f32, also for a half. */
typedef uint64_t opc_cell;

typedef enum {
    OPC_DEFINED,
    OPC_INEXACT, /* a right device may give another value */
    OPC_UNDEFINED,
} opc_definedness;

static inline opc_cell opc_wrap(opc_scalar scalar, opc_cell x)
{
    switch (scalar) {
    case OPC_C_CHAR: return (opc_cell)(int8_t)x;
    case OPC_C_UCHAR: return (uint8_t)x;
    case OPC_C_SHORT: return (opc_cell)(int16_t)x;
    case OPC_C_USHORT: return (uint16_t)x;
    case OPC_C_INT: return (opc_cell)(int32_t)x;
    case OPC_C_UINT: return (uint32_t)x;
    default: return x;
    }
}

static inline float opc_real(opc_cell x)
{
    return opc_float_from_bits((uint32_t)x);
}

/* `n` is an operator, a built-in function or a conversion, and `from` its first operand's type. */
opc_definedness opc_calculate(const opc_node *n, opc_scalar from, const opc_cell x[3],
                              opc_cell *result);

/* Adds up cells that a device may add in any order. */
opc_definedness opc_add_cells(opc_scalar scalar, const opc_cell *x, int count, opc_cell *sum);

/* A component's bytes in memory. */
opc_cell opc_cell_load(opc_scalar scalar, const uint8_t *bytes);
void opc_cell_store(opc_scalar scalar, uint8_t *bytes, opc_cell x);

/* A whole value has a cell for each component of each member. */
int opc_cells_of(const opc_tree *tree, opc_ctype type);
void opc_cells_from_bytes(const opc_tree *tree, opc_ctype type, const uint8_t *bytes,
                          opc_cell *value);
void opc_cells_to_bytes(const opc_tree *tree, opc_ctype type, uint8_t *bytes,
                        const opc_cell *value);

#endif
