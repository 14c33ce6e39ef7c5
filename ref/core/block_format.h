/*
 * GGUF's block formats, byte for byte. A row of weights is a whole number of blocks, a block is one
 * or more groups of values that share their scales, and each value is
 *
 *     d * scale * (code - zero) - dmin * min
 *
 * rounded to f32. A tensor in such a format has the type u8, and its last axis counts bytes.
 */
#ifndef OPC_BLOCK_FORMAT_H
#define OPC_BLOCK_FORMAT_H

#include "ref/core/case.h"

typedef enum {
    OPC_Q4_0,
    OPC_Q8_0,
    OPC_Q4_K,
    OPC_Q6_K,
    OPC_MXFP4,
    OPC_BLOCK_FORMATS
} opc_block_kind;

/* With precision=q8, so many neighbours in the source share a scale. */
#define OPC_Q8_VALUES 32

typedef struct {
    float d, dmin;  /* of the block */
    int scale, min; /* of the group */
} opc_block_scales;

struct opc_block_format {
    const char *name;
    opc_block_kind kind;
    int values, bytes, group; /* of a block; and the values of a group */
    int zero, largest_code;   /* the largest in magnitude */
    /* Both are for value number i of the block. */
    opc_block_scales (*scales)(const uint8_t *block, int i);
    int (*code)(const uint8_t *block, int i);
};

extern const opc_block_format opc_block_formats[OPC_BLOCK_FORMATS];

/*
 * Kernels take scales and offsets out of their sums, as in d * (sum of code * x - zero * sum of x).
 * So a weight's `magnitude` is that of its parts, which may be far above that of its value.
 */
typedef struct {
    float value, magnitude;
} opc_block_weight;

/* Value number `index` of consecutive blocks. */
opc_block_weight opc_block_weight_at(const opc_block_format *format, const uint8_t *blocks,
                                     int64_t index);

/*
 * For the `shape_values` of an op whose input `weights` is in a block format: makes valid blocks of
 * the bytes that the fill drew, and for fill=exact a source whose sums with them cannot round.
 * fill=sparse thins the source too.
 */
void opc_shape_block_values(const opc_case *c, int weights, int input, void *dense);

#endif
