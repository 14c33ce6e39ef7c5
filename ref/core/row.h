/* What the ops share that work on whole rows: a tensor's elements along some of its axes. */
#ifndef OPC_ROW_H
#define OPC_ROW_H

#include "ref/core/op.h"
#include "ref/core/sum.h"

/* Rows are numbered, and so are their elements, in the tensor's logical order. */
typedef struct {
    opc_shape shape;
    unsigned axes; /* a bit for each that a row runs along */
    int64_t count, length;
} opc_rows;

opc_rows opc_rows_of(const opc_shape *shape, unsigned axes);

/* The dense position of a row's element i. */
int64_t opc_row_index(const opc_rows *rows, int64_t row, int64_t i);

/* The same for the element that NumPy's broadcasting puts at coordinates `at`, of this rank. */
int64_t opc_broadcast_index(const opc_shape *shape, int rank, const int64_t *at);

/* For a key `axis` of input 0, whose default is the last axis: its `derive`, and its check. */
double opc_last_axis(const opc_case *c);
opc_status opc_check_axis(const opc_shape *src, int64_t *key, int *axis);

/* For `refused_types` in opc_op. */
#define OPC_INTEGER_TYPES (1u << OPC_S32 | 1u << OPC_S8 | 1u << OPC_U8)

/* A row's sum is so many interleaved ones, so that every tier can round as the scalar code does. */
#define OPC_ROW_LANES 16

typedef struct {
    double lane[OPC_ROW_LANES];
} opc_lanes;

static inline void opc_lanes_add(opc_lanes *sum, int64_t i, double term)
{
    sum->lane[i % OPC_ROW_LANES] += term;
}

opc_lanes opc_lanes_of(double each);
double opc_lanes_sum(const opc_lanes *lanes);
double opc_lanes_product(const opc_lanes *lanes);

/*
 * The relative error of adding `terms` numbers. If adding them as they are cannot round, a kernel
 * that scales them first still gets the usual bound, but never more than an eighth of an average
 * term. So a lost term shows at any length.
 */
static inline double opc_adding_error(const opc_format *format, double terms, bool exact)
{
    double usual = opc_gamma_of(terms, format->unit);
    return exact && 8 * terms * usual > 1 ? 1 / (8 * terms) : usual;
}

/* The relative error that the device's limit in ULP allows a primitive. */
static inline double opc_relative_error(opc_primitive primitive, const opc_model *model)
{
    return opc_ulps(primitive, model) * 0x1p-23;
}

/* A division, as a number of roundings: it may be a product with a converted count's reciprocal. */
static inline double opc_division_roundings(const opc_model *model)
{
    return 2 * opc_ulps(OPC_DIV, model) + 3;
}

/* How far loading an element of this type, and using it in arithmetic, may move it. */
static inline double opc_load_error(const opc_job *job, opc_type type)
{
    return fmax(opc_storage_flush(job, type), job->model.flushes ? FLT_MIN : 0);
}

/* The rest is for `shape_values`. A rule gives the new value of a row's element i, which was x. */
typedef double opc_row_rule(const opc_case *c, int64_t row, int64_t i, double x);

/* Values past the range of the type stop at its end. */
void opc_rows_rewrite(const opc_case *c, int input, const opc_rows *rows, opc_row_rule *rule,
                      void *dense);

/* Picks at most `kept` elements of a row: its ends, and evenly spaced ones that vary by row. */
bool opc_row_keeps(const opc_case *c, int64_t row, int64_t i, int64_t length, int64_t kept);

/* An x that reaches `limit`, a power of two, keeps its fraction and lands in a binade below. */
double opc_brought_below(double x, double limit);

/* Moves x to nearly half a TF32 step above one of that format's magnitudes, or below one. */
double opc_hard_to_cut(double x, bool above);

#endif
