/* The inner loops of the matrix product: a tile of sums stays in registers for a whole chunk. */
#include "ref/simd/contraction/contraction.h"

#define WIDTH 3 /* vectors across a tile */

typedef enum { OF_DOUBLES, OF_BYTES, OF_BYTES_QUICKLY, OF_BITS, OF_BITS_QUICKLY } arithmetic;

INLINE vi accumulate(arithmetic kind, vi sum, vi x, vi mask, vi weight)
{
    switch (kind) {
    case OF_DOUBLES: return (vi)add_product((vd)sum, (vd)x, (vd)weight);
    case OF_BYTES: return add_dot(sum, x, weight);
    case OF_BITS: return (vi)((vu)sum + (vu)popcount((x ^ weight) & mask));
    case OF_BYTES_QUICKLY: return quick_add_dot(sum, x, weight);
    default: return (vi)((vu)sum + (vu)quick_popcount((x ^ weight) & mask));
    }
}

#define FOR_ROWS \
    UNROLL       \
    for (int r = 0; r < rows; r++)
#define FOR_VECTORS \
    UNROLL          \
    for (int v = 0; v < width; v++)
#define FOR_TILE(statement) FOR_ROWS FOR_VECTORS statement

/* Each arithmetic keeps its sums in its own type, or the compiler moves them between registers. */
#define MULTIPLY(vector, lane, repeated)                                                       \
    do {                                                                                       \
        const lane *weights = (const lane *)t->weights + row * STEPS;                          \
        vector sum[ROWS][WIDTH];                                                               \
        FOR_TILE(sum[r][v] = t->adds ? (vector)sums[r * pitch + v] : (vector){0});             \
        for (int64_t k = 0, steps = t->steps; k < steps; k++) {                                \
            FOR_TILE(sum[r][v] = (vector)accumulate(kind, (vi)sum[r][v], panel[v * PITCH + k], \
                                                    masks[v * PITCH + k],                      \
                                                    (vi)repeated(weights[r * STEPS + k])));    \
        }                                                                                      \
        FOR_TILE(sums[r * pitch + v] = (vi)sum[r][v]);                                         \
    } while (0)

INLINE void multiply_part(arithmetic kind, const opc_microtile *t, int row, int rows, int first,
                          int width)
{
    int64_t pitch = t->vectors;
    const vi *panel = t->panel + first * PITCH;
    const vi *masks = kind >= OF_BITS ? panel + pitch * PITCH : panel;
    vi *sums = t->sums + row * pitch + first;
    if (kind == OF_DOUBLES)
        MULTIPLY(vd, double, doubles);
    else
        MULTIPLY(vi, int32_t, words);
}

INLINE void multiply_rows(arithmetic kind, const opc_microtile *t, int row, int rows)
{
    for (int first = 0, left = t->vectors; left; left = t->vectors - first) {
        int width = left == WIDTH + 1 ? 2 : (int)opc_min(left, WIDTH);
        if (width == WIDTH)
            multiply_part(kind, t, row, rows, first, WIDTH);
        else if (width == 2)
            multiply_part(kind, t, row, rows, first, 2);
        else
            multiply_part(kind, t, row, rows, first, 1);
        first += width;
    }
}

INLINE void multiply(arithmetic kind, const opc_microtile *t)
{
    if (t->rows == ROWS)
        multiply_rows(kind, t, 0, ROWS);
    else
        for (int row = 0; row < t->rows; row++)
            multiply_rows(kind, t, row, 1);
}

void opc_multiply_doubles(const opc_microtile *tile)
{
    multiply(OF_DOUBLES, tile);
}

void opc_multiply_bytes(const opc_microtile *tile)
{
    if (HAS_QUICK_DOT)
        multiply(OF_BYTES_QUICKLY, tile);
    else
        multiply(OF_BYTES, tile);
}

void opc_multiply_bits(const opc_microtile *tile)
{
    if (HAS_QUICK_POPCOUNT)
        multiply(OF_BITS_QUICKLY, tile);
    else
        multiply(OF_BITS, tile);
}
