/* Reads an input in the order of the output's elements: repeated, strided or through a map. */
#ifndef OPC_VIEW_H
#define OPC_VIEW_H

#include "ref/core/tensor.h"
#include "ref/simd/vec.h"

#define opc_view_init TIERED(opc_view_init)
#define opc_view_read TIERED(opc_view_read)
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

#endif
