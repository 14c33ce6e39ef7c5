/*
 * The weights exp(score - max) of a row of scores, and how far a device may get them wrong.
 * docs/ops/softmax.md derives the bounds.
 */
#ifndef OPC_WEIGHTS_H
#define OPC_WEIGHTS_H

#include "ref/core/row.h"

/* A score further below the maximum than this has a weight too small to matter in any sum. */
#define OPC_NOTABLE 48

/* Fills put a score this far below the others to take it out of a sum, and keep it finite. */
#define OPC_NEGLIGIBLE 64

/* Further below the maximum than this, a weight is under the smallest f32. */
#define OPC_VANISHING 128

typedef struct {
    double min, max; /* of the scores that are numbers */
    double sum;      /* of the weights */
    double notable;  /* how many scores are */
    double spread;   /* the furthest that one of those lies below the maximum */
} opc_weights;

/* Sets each `weight`. Those of a row with no finite maximum mean nothing. */
opc_weights opc_weigh(const double *score, int64_t count, double *weight);

/* What is known of a device's scores. Errors leave out the part that grows with max - score. */
typedef struct {
    int64_t length;     /* of the row, with the scores that are hidden and so were not weighed */
    double error;       /* of a notable score */
    double worst_error; /* of any */
    bool zeros;         /* a notable score is zero on every device */
} opc_scores;

/* Each error is the magnitude of the logarithm of a factor, so that errors add up. */
typedef struct {
    bool known;        /* or else the row is open, and the rest means nothing */
    bool whole;        /* each notable weight is exactly 1, and adding them cannot round */
    double own, slope; /* a weight errs by own + slope * (max - score) */
    double additions;  /* how many may round in a sum of weighted terms */
    double rescaling;  /* the most that an online sum's changes of maximum do to one term */
    double underflow;  /* absolute, of one weight */
    double stray;      /* absolute: all the weights that are not notable, and all underflow */
    double sum, division;
} opc_weight_errors;

opc_weight_errors opc_weight_errors_of(const opc_job *job, const opc_weights *weights,
                                       const opc_scores *scores);

/* Declares the input `mask`, unless its rank is 0. `what` names the scores in a message. */
opc_status opc_add_mask(opc_case *c, const opc_shape *mask, const opc_shape *scores,
                        const char *what);

/*
 * Makes the mask of any fill. Its rows run along the axis that is `from_end` before its last. With
 * `causal` queries, or else 1, query t cannot see a row's last causal - 1 - t positions.
 */
void opc_fill_mask(const opc_case *c, int from_end, int64_t causal, float *mask);

/* The most scores that fill=exact leaves notable, so that they add up exactly. */
static inline int64_t opc_exact_scores(const opc_case *c)
{
    return c->accumulate ? 2040 : INT64_MAX;
}

#endif
