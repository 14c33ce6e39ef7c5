/* Shapes, and what a case says about each of its tensors. */
#ifndef OPC_TENSOR_H
#define OPC_TENSOR_H

#include "ref/core/text.h"
#include "ref/core/type.h"

/* Keeps every byte count and offset far inside 64 bits. */
#define OPC_MAX_ELEMENTS (INT64_C(1) << 48)

typedef struct {
    int rank;
    int64_t dim[OPC_MAX_RANK];
} opc_shape;

typedef enum { OPC_PLAIN, OPC_CHANNELS_LAST, OPC_C16, OPC_N4C32 } opc_layout;

/* What a tensor is to its op. A fill picks values by it. */
typedef enum {
    OPC_SOURCE,
    OPC_WEIGHTS,
    OPC_SIGNS, /* weights that are all +1 or -1 */
    OPC_BIAS,
    OPC_INDICES, /* positions in a source, which the op's `shape_values` draws */
    OPC_OPERAND, /* of a post-op */
    OPC_PRIOR,   /* what the output held before */
} opc_role;

/* How a tensor's values meet the running result. */
typedef enum { OPC_CARRIED, OPC_ADDED, OPC_MULTIPLIED } opc_use;

typedef struct opc_block_format opc_block_format;

typedef struct {
    char name[12];
    opc_type type;
    opc_shape shape;
    opc_layout layout;
    int64_t halo[OPC_MAX_RANK]; /* by axis; 0 for N and C */
    /* A stack of matrices, in the plain layout: its last axis holds its channels and its halo. */
    bool matrices;
    const opc_block_format *format; /* if its elements are the bytes of blocks; or NULL */
    opc_role role;
    opc_use use;
    int stream; /* tensors of one case draw on different random streams */
} opc_tensor;

/* The number of elements, or -1 if it passes OPC_MAX_ELEMENTS. */
int64_t opc_elements(const opc_shape *shape);

bool opc_same_shape(const opc_shape *a, const opc_shape *b);

/* Logical coordinates of the element at dense position `index`. */
void opc_coordinates(const opc_shape *shape, int64_t index, int64_t at[OPC_MAX_RANK]);

/* The reverse. */
static inline int64_t opc_dense_index(const opc_shape *shape, const int64_t *at)
{
    int64_t index = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        index = index * shape->dim[axis] + at[axis];
    return index;
}

/* A tensor of rank 1 has one channel. */
static inline int64_t opc_channels(const opc_shape *shape)
{
    return shape->rank > 1 ? shape->dim[1] : 1;
}

/* The product of the spatial sizes. */
int64_t opc_plane(const opc_shape *shape);

/* A stack of matrices as one matrix of all their rows, which is N x C; any other as it is. */
opc_tensor opc_as_rows(const opc_tensor *tensor);

/* The spatial sizes of a shape of rank 3 to 5 as depth, height and width; missing ones are 1. */
void opc_spatial_sizes(const opc_shape *shape, int64_t size[3]);

static inline size_t opc_bytes(const opc_tensor *tensor)
{
    return (size_t)opc_elements(&tensor->shape) * opc_size_of(tensor->type);
}

void opc_text_add_shape(opc_text *text, const opc_shape *shape);

/* For messages: opc_shape_text(&shape).text lives to the end of the statement. */
typedef struct {
    char text[21 * OPC_MAX_RANK];
} opc_shape_string;

opc_shape_string opc_shape_text(const opc_shape *shape);

#endif
