/*
 * The SIMD core of contractions, as a matrix product. Rows are filters, columns are output
 * positions, and the lanes of a vector are columns, so each sum keeps the order of its taps. A task
 * takes a window of columns and goes through the taps a chunk at a time: it packs the source into a
 * panel, and then multiplies that by a few filters at a time.
 */
#ifndef OPC_SIMD_CONTRACTION_H
#define OPC_SIMD_CONTRACTION_H

#include "ref/core/contraction.h"
#include "ref/simd/epilogue.h"

#define opc_window_move TIERED(opc_window_move)
#define opc_window_seek TIERED(opc_window_seek)
#define opc_window_read TIERED(opc_window_read)
#define opc_window_read_along TIERED(opc_window_read_along)
#define opc_find_filters TIERED(opc_find_filters)
#define opc_unpack_blocks TIERED(opc_unpack_blocks)
#define opc_run_product TIERED(opc_run_product)
#define opc_contract_bytes TIERED(opc_contract_bytes)
#define opc_run_contraction TIERED(opc_run_contraction)
#define opc_multiply_doubles TIERED(opc_multiply_doubles)
#define opc_multiply_bytes TIERED(opc_multiply_bytes)
#define opc_multiply_bits TIERED(opc_multiply_bits)

#define COLUMNS 256          /* the most in a window */
#define STEPS 128            /* in a chunk: a step is one float tap, 4 of int8 or 32 of signs */
#define PITCH (STEPS + 1)    /* of a panel; odd, so that its columns fall in different cache sets */
#define ROWS (REGISTERS / 4) /* filters multiplied at once */
#define KEPT_MASKS 64

/* The source as a window's columns see it, one tap after another. */
typedef struct {
    const opc_job *job;
    const opc_contraction *k;
    int64_t first, elements; /* the first column, counted over the batch; the source's size */
    int count, vectors;      /* columns, and vectors of words */
    int64_t channel;         /* where the next tap's channel starts in the source */
    int64_t place, tap[3];   /* that tap's number within its channel, and its coordinates */

    /* Where each column's first tap lies, perhaps in the padding: by axis, and in the source. */
    vd start[3][COLUMNS / DOUBLES];
    uint64_t origin[COLUMNS];
    vi offset[COLUMNS / WORDS]; /* from the vector's first origin, unless it is scattered */
    enum { OPC_IN_A_ROW, OPC_NEAR, OPC_SCATTERED } spread[COLUMNS / WORDS];

    int64_t output[COLUMNS]; /* where each column lies in the output's first channel */
    int run[COLUMNS];        /* how many from there on are neighbours in it */

    int64_t mask_of[KEPT_MASKS];
    vi mask[KEPT_MASKS][COLUMNS / WORDS];
} opc_window;

void opc_window_move(opc_window *window, int64_t first, int count);
void opc_window_seek(opc_window *window, int64_t group); /* to its first tap */

/* Gives the next tap's words, with `pad` in the padding. Returns masks of the columns outside it.
 */
const vi *opc_window_read(opc_window *window, int32_t pad, vi *out);

/* Whether each column's taps are neighbours in the source, as in the rows of a matrix. */
static inline bool opc_taps_lie_along(const opc_contraction *k)
{
    return k->src_at.channel == 1 && k->shape.taps == k->shape.channels && !k->shape.padded;
}

/* For such a source: vector number `v` of each of `count` taps, at most WORDS, from `tap` on. */
void opc_window_read_along(const opc_window *window, int v, int64_t tap, int count, vi out[WORDS]);

/* The operands of one multiplication. A step of `weights` is a double or a word, as in a lane. */
typedef struct {
    const void *weights; /* [rows][STEPS] */
    const vi *panel;     /* [vectors][PITCH] */
    vi *sums;            /* [rows][vectors] */
    int rows, vectors, steps;
    bool adds; /* to the sums, rather than starting them */
} opc_microtile;

void opc_multiply_doubles(const opc_microtile *tile);
void opc_multiply_bytes(const opc_microtile *tile); /* u8 in the panel, s8 weights */
/* Counts the bits that differ where a mask is set. A second panel, of masks, follows the first. */
void opc_multiply_bits(const opc_microtile *tile);

#define TASK_FILTERS 256

/* A thread's state. */
typedef struct {
    opc_window window;
    int64_t tap; /* the chunk's first */
    int taps, steps;
    vi *panel;
    int64_t first_filter; /* of those in hand, which are of one group */
    /* Each row's weights for the chunk, in their own type; for blocks, the row's first block. */
    const void *filter[ROWS];
    int32_t gathered[ROWS][STEPS]; /* holds them, if they are not neighbours in the weights */
    int64_t tap_offset[4 * STEPS];
    union {
        double doubles[2][ROWS][STEPS];
        int32_t words[ROWS][STEPS];
    } weights;
    /* What `put` needs besides the products, added up by the packing from tap 0 on. */
    vi column_sums[COLUMNS / WORDS + 1];
    uint32_t filter_sums[TASK_FILTERS + WORDS]; /* from `first_filter` on */
    /* Their opc_filter_bound, from the same filter on. */
    struct {
        double gamma[TASK_FILTERS + WORDS], underflow[TASK_FILTERS + WORDS];
        double fragile[TASK_FILTERS + WORDS];
    } bound;
    int64_t first_bound; /* that filter's number in the weights */
} opc_workspace;

/* Sets `filter` for so many rows, from filter number `first` on. */
void opc_find_filters(opc_workspace *w, int64_t first, int rows);

/* The values and magnitudes of opc_block_weight_at(), for the 32 from number `first` on. */
void opc_unpack_blocks(const opc_block_format *format, const uint8_t *blocks, int64_t first,
                       vf values[32 / WORDS], vf magnitudes[32 / WORDS]);

/*
 * `count` outputs for `place` in the epilogue: one filter's for the whole window, or else one
 * column's from `filter` on.
 */
typedef struct {
    int64_t filter;
    bool along_filters;
    int64_t bias;   /* the filter's place in the bias */
    const vi *sums; /* a second product's are `second` vectors further on */
    int64_t second;
    int count, place;
} opc_outputs;

/* One kind of arithmetic. */
typedef struct {
    int taps_per_step;
    int panels;   /* vectors in a step of the panel, for each vector of words that is read */
    int products; /* sets of sums */
    int halves;   /* vectors of sums for each vector of words */
    void (*pack_source)(opc_workspace *w);
    void (*pack_filter)(opc_workspace *w, int64_t filter, int row);
    void (*multiply)(const opc_workspace *w, opc_microtile tile, int64_t second);
    void (*put)(const opc_workspace *w, const opc_outputs *outputs, opc_epilogue *epilogue);
} opc_product;

/* The whole SIMD reference of an op that is a contraction of floats or of bytes. */
opc_status opc_run_contraction(opc_pass *pass, const opc_contraction *k);

/* The same for an op that brings arithmetic of its own. */
opc_status opc_run_product(opc_pass *pass, const opc_contraction *k, const opc_product *product);

opc_status opc_contract_bytes(opc_pass *pass, const opc_contraction *k);

#endif
