/*
 * Reads an input in the order of the output's elements. A view repeats it, strides or goes through
 * a map. A box steps either way, and may reach past the input's edges.
 */
#ifndef OPC_VIEW_H
#define OPC_VIEW_H

#include "ref/core/tensor.h"
#include "ref/simd/vec.h"

#define opc_view_init TIERED(opc_view_init)
#define opc_view_read TIERED(opc_view_read)
#define opc_box_add TIERED(opc_box_add)
#define opc_box_read TIERED(opc_box_read)
#define opc_read_elements TIERED(opc_read_elements)

/* Position i of the output's axis lies at step * (map ? map[i] : i % period) in the input. */
typedef struct {
    int64_t size, period, step;
    const int32_t *map; /* with WORDS entries to spare, each a valid position */
} opc_view_axis;

#define OPC_VIEW_TABLE 1024

/* Short inner axes are folded into a table of offsets, so that whole vectors can be read. */
typedef struct {
    opc_view_axis axis[OPC_MAX_RANK];
    int64_t elements; /* of the input */
    int rank;         /* after merging and folding */
    int row;          /* elements of the folded axes */
    int rows;         /* positions of the last axis that the table covers; 0 if there is none */
    bool wraps;       /* the table runs past that axis's period */
    int32_t table[OPC_VIEW_TABLE + WORDS];
} opc_view;

void opc_view_init(opc_view *view, const opc_view_axis *axes, int rank, int64_t elements);

/* Both give words, and may write up to WORDS more than `count`. */
void opc_view_read(const opc_view *view, opc_type type, const void *data, int64_t index, int count,
                   int32_t *out);
void opc_read_elements(opc_type type, const void *data, int64_t index, int count, int32_t *out);

/* The positions from `first` up to `end` lie inside the input, `step` elements apart. */
typedef struct {
    int64_t size, first, end, step;
} opc_box_axis;

/* It starts as {.elements = those of the input}. */
typedef struct {
    int64_t elements;
    int64_t origin; /* of the first element that lies inside */
    bool empty;     /* none does */
    int rank;       /* after merging */
    opc_box_axis axis[OPC_MAX_RANK];
} opc_box;

/*
 * Adds the next axis of the output. Its position o, of `size`, reads start + o * step on an axis of
 * the input that has `extent` positions, `pitch` elements apart.
 */
void opc_box_add(opc_box *box, int64_t size, int64_t start, int64_t step, int64_t extent,
                 int64_t pitch);

/* As opc_view_read(). What lies past an edge of the input is the word `outside`. */
void opc_box_read(const opc_box *box, opc_type type, const void *data, int32_t outside,
                  int64_t index, int count, int32_t *out);

#endif
