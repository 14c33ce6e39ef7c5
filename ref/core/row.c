#include "ref/core/row.h"

opc_rows opc_rows_of(const opc_shape *shape, unsigned axes)
{
    opc_rows rows = {*shape, axes, 1, 1};
    for (int axis = 0; axis < shape->rank; axis++)
        *(axes >> axis & 1 ? &rows.length : &rows.count) *= shape->dim[axis];
    return rows;
}

int64_t opc_row_index(const opc_rows *rows, int64_t row, int64_t i)
{
    int64_t index = 0, pitch = 1;
    for (int axis = rows->shape.rank - 1; axis >= 0; pitch *= rows->shape.dim[axis--]) {
        int64_t *rest = rows->axes >> axis & 1 ? &i : &row;
        index += *rest % rows->shape.dim[axis] * pitch;
        *rest /= rows->shape.dim[axis];
    }
    return index;
}

int64_t opc_broadcast_index(const opc_shape *shape, int rank, const int64_t *at)
{
    int64_t index = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->dim[axis] > 1)
            index = index * shape->dim[axis] + at[rank - shape->rank + axis];
    return index;
}

double opc_last_axis(const opc_case *c)
{
    return c->input[0].shape.rank - 1;
}

opc_status opc_check_axis(const opc_shape *src, int64_t *key, int *axis)
{
    int last = src->rank - 1;
    *axis = *key == OPC_AUTO ? last : (int)*key;
    if (*axis > last)
        return opc_fail("axis=%d, but src=%s has axes 0 to %d", *axis, opc_shape_text(src).text,
                        last);
    *key = *axis == last ? OPC_AUTO : *axis;
    return OPC_OK;
}

opc_lanes opc_lanes_of(double each)
{
    opc_lanes lanes;
    for (int i = 0; i < OPC_ROW_LANES; i++)
        lanes.lane[i] = each;
    return lanes;
}

double opc_lanes_sum(const opc_lanes *lanes)
{
    double sum = 0;
    for (int i = 0; i < OPC_ROW_LANES; i++)
        sum += lanes->lane[i];
    return sum;
}

double opc_lanes_product(const opc_lanes *lanes)
{
    double product = 1;
    for (int i = 0; i < OPC_ROW_LANES; i++)
        product *= lanes->lane[i];
    return product;
}

void opc_rows_rewrite(const opc_case *c, int input, const opc_rows *rows, opc_row_rule *rule,
                      void *dense)
{
    opc_type type = c->input[input].type;
    double min = opc_types[type].min, max = opc_types[type].max;
    bool adjacent = opc_row_index(rows, 0, rows->length - 1) == rows->length - 1;
#pragma omp parallel for if (opc_use_threads((double)opc_elements(&rows->shape)))
    for (int64_t row = 0; row < rows->count; row++) {
        OPC_DEFAULT_FLOATS;
        for (int64_t i = 0; i < rows->length; i++) {
            int64_t index = adjacent ? row * rows->length + i : opc_row_index(rows, row, i);
            double x = opc_load(type, dense, index), y = rule(c, row, i, x);
            if (y != x && !isnan(y))
                opc_store(type, dense, index, y < min ? min : y > max ? max : y);
        }
    }
}

bool opc_row_keeps(const opc_case *c, int64_t row, int64_t i, int64_t length, int64_t kept)
{
    if (length <= kept || i == 0 || i == length - 1)
        return true;
    return (c->seed + (uint64_t)(row + i)) % (uint64_t)opc_ceil_div(length, kept - 2) == 0;
}

double opc_brought_below(double x, double limit)
{
    if (fabs(x) < limit)
        return x;
    int exponent = 0;
    double fraction = isfinite(x) ? frexp(x, &exponent) : 0.75;
    return fraction * limit / (1 << (exponent & 3));
}

double opc_hard_to_cut(double x, bool above)
{
    uint32_t bits = opc_bits_from_float((float)x) & ~0x1fffu;
    return opc_float_from_bits(bits | (above ? 0xf01 : 0x10ff));
}
