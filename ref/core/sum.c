#include "ref/core/sum.h"

opc_grid opc_grid_of(const opc_tensor *tensor, const void *data)
{
    opc_grid grid = {INFINITY, 0};
    int64_t count = opc_elements(&tensor->shape);
    for (int64_t i = 0; i < count; i++) {
        float value = fabsf((float)opc_load(tensor->type, data, i));
        if (value == 0)
            continue;
        uint32_t bits = opc_bits_from_float(value);
        /* Clearing the fraction's lowest set bit takes away exactly that bit's weight. */
        double quantum = bits & 0x7fffff ? value - opc_float_from_bits(bits & (bits - 1)) : value;
        if (quantum < grid.quantum)
            grid.quantum = quantum;
        if (value > grid.largest)
            grid.largest = value;
        if (!isfinite(value) || grid.largest > grid.quantum * 0x1p24)
            return (opc_grid){0, INFINITY};
    }
    return grid;
}
