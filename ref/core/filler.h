/* What the files of the fills share: each turns a batch of random words into elements. */
#ifndef OPC_FILLER_H
#define OPC_FILLER_H

#include "ref/core/random.h"
#include "ref/core/tier.h"

#define INLINE static inline __attribute__((always_inline))

/* The streams after the tensors' own. */
enum { OPC_SHARED_STREAM = OPC_MAX_INPUTS, OPC_FILTER_STREAM };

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

/* What the loops of fill=ties need, worked out once. */
struct opc_aim {
    opc_ties ties;
    opc_type_info dst;
    opc_divisor sources, weights, terms, subnormal_binades;
    bool spread; /* results lie evenly from `lo` to `hi`, and not in binades */
    double lo, hi;
    double ends[2];    /* of an integer output's range, or the last ties of a float's */
    double unit, base; /* of an addend */
};

/* Each part is set only for the fills that use it. */
typedef struct {
    const opc_case *c;
    const opc_tensor *tensor;
    opc_fill_kind kind;
    const opc_tier *tier; /* or NULL */
    int64_t range;        /* exact: the largest magnitude */
    int exponent;         /* same_sign */
    opc_ties ties;        /* ties */
    uint32_t listed[32];  /* special and edges: the values that they pick from */
    int64_t harsh_odds;   /* special: 0 for never */
} opc_filler;

#define OPC_BATCH 256

/* `count` elements from dense position `first` on, each with 64 random bits of its own. */
struct opc_batch {
    int64_t first;
    int count;
    union {
        opc_random_block block[OPC_BATCH / 4];
        uint64_t word[OPC_BATCH];
    } random;
    uint32_t bits[OPC_BATCH]; /* the elements */
};

/* Sets the elements of `batch` to an expression in `index` and `random`. */
#define OPC_SET_EACH(batch, expression)                                     \
    for (int i_ = 0, count_ = (batch)->count; i_ < count_; i_++) {          \
        __attribute__((unused)) int64_t index = (batch)->first + i_;        \
        __attribute__((unused)) uint64_t random = (batch)->random.word[i_]; \
        (batch)->bits[i_] = (expression);                                   \
    }

/* Blocks are made several at a time, so that their rounds overlap. */
void opc_draw_blocks(uint64_t seed, int stream, int64_t first, opc_random_block *blocks,
                     int64_t count);

/* Whole numbers whose magnitudes add up to this have exact partial sums. */
static inline double opc_exact_limit(const opc_case *c)
{
    return c->accumulate == OPC_ACCUMULATE_F16 ? 0x1p11 : 0x1p24;
}

/* The value nearest to x in a type's finite range. */
INLINE uint32_t opc_nearest_in(opc_type type, double x)
{
    x = x > opc_types[type].min ? x : opc_types[type].min;
    x = x < opc_types[type].max ? x : opc_types[type].max;
    if (!opc_is_integer(type))
        return opc_encode(type, x);
    return (uint32_t)lrint(x) & (opc_size_of(type) == 1 ? 0xff : UINT32_MAX);
}

/* Of fill_values.c. */
void opc_filler_start(opc_filler *f, const opc_case *c, int input);
void opc_make_values(const opc_filler *f, opc_batch *batch);
void opc_make_uniform(const opc_filler *f, void *dense, int64_t begin, int64_t end);
uint32_t opc_sparse_value(const opc_filler *f, uint64_t random); /* one that is not zero */

/* Of ties.c. */
opc_ties opc_ties_of(const opc_case *c);
void opc_make_ties(const opc_filler *f, opc_batch *batch);

#endif
