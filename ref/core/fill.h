/*
 * Input values. A case line must give the same bits in every release, so nothing in fill.c or
 * ties.c may change what it produces: a better fill gets a new name.
 */
#ifndef OPC_FILL_H
#define OPC_FILL_H

#include "ref/core/case.h"
#include "ref/core/range.h"

void opc_fill_input(const opc_case *c, int input, void *dense);

/* The same for a model: a relaxed one is promised finite values, so a mask's -Inf become -65504. */
void opc_fill_for(const opc_case *c, int input, const opc_model *model, void *dense);

/* The same without the op's `shape_values`. */
void opc_fill_plainly(const opc_case *c, int input, void *dense);

/* For fill=ties: what the leading post-ops do to the op's result, and what follows from it. */
typedef struct {
    double gain, offset; /* they multiply by `gain` and add `offset` */
    double step;         /* results of the op this far apart are half an output step apart */
    int64_t src_range, weight_range; /* of a sum's whole-number factors */
    double src_unit, weight_unit;    /* their product is `step` */
    double nudge;   /* the least that moves a sum off the lattice, and leaves it exact */
    bool biased;    /* a bias does that */
    bool by_adding; /* a source is too coarse to hold a tie, so what is added makes it */
} opc_ties;

opc_ties opc_ties_of(const opc_case *c);
uint32_t opc_tie_bits(const opc_case *c, const opc_ties *ties, const opc_tensor *tensor,
                      uint64_t random);

#endif
