#include "ref/core/tensor.h"

#include <inttypes.h>

int64_t opc_elements(const opc_shape *shape)
{
    int64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        if (__builtin_mul_overflow(count, shape->dim[axis], &count) || count > OPC_MAX_ELEMENTS)
            return -1;
    return count;
}

bool opc_same_shape(const opc_shape *a, const opc_shape *b)
{
    return a->rank == b->rank && !memcmp(a->dim, b->dim, (size_t)a->rank * sizeof a->dim[0]);
}

void opc_coordinates(const opc_shape *shape, int64_t index, int64_t at[OPC_MAX_RANK])
{
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        at[axis] = index % shape->dim[axis];
        index /= shape->dim[axis];
    }
}

int64_t opc_plane(const opc_shape *shape)
{
    int64_t count = 1;
    for (int axis = 2; axis < shape->rank; axis++)
        count *= shape->dim[axis];
    return count;
}

opc_tensor opc_as_rows(const opc_tensor *tensor)
{
    opc_tensor rows = *tensor;
    if (tensor->matrices) {
        int last = tensor->shape.rank - 1;
        int64_t columns = tensor->shape.dim[last];
        rows.shape = (opc_shape){2, {opc_elements(&tensor->shape) / columns, columns}};
        rows.halo[last] = 0;
        rows.halo[1] = tensor->halo[last];
    }
    return rows;
}

void opc_spatial_sizes(const opc_shape *shape, int64_t size[3])
{
    for (int i = 0; i < 3; i++) {
        int axis = shape->rank - 3 + i;
        size[i] = axis >= 2 ? shape->dim[axis] : 1;
    }
}

void opc_text_add_shape(opc_text *text, const opc_shape *shape)
{
    for (int axis = 0; axis < shape->rank; axis++)
        opc_text_add(text, axis ? "x%" PRId64 : "%" PRId64, shape->dim[axis]);
}

opc_shape_string opc_shape_text(const opc_shape *shape)
{
    opc_shape_string string;
    opc_text text = opc_text_over(string.text, sizeof string.text);
    opc_text_add_shape(&text, shape);
    return string;
}
