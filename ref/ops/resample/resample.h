/* What resample and its transpose share: keys, coordinates, and the taps of each axis. */
#ifndef OPC_RESAMPLE_H
#define OPC_RESAMPLE_H

#include "ref/core/op.h"
#include "ref/core/sum.h"

/* Keeps the numerator of a coordinate, and twice that, inside 64 bits. */
#define OPC_MAX_RESAMPLED (INT64_C(1) << 30)

typedef enum { OPC_NEAREST, OPC_LINEAR } opc_resample_mode;
typedef enum { OPC_HALF_PIXEL, OPC_ALIGN_CORNERS, OPC_ASYMMETRIC } opc_coords;
typedef enum { OPC_ROUND_UP, OPC_ROUND_DOWN, OPC_FLOOR, OPC_CEIL } opc_nearest;

typedef struct {
    opc_shape src, dst;
    opc_resample_mode mode;
    opc_coords coords;
    opc_nearest nearest;
} opc_resample_params;

static inline const opc_resample_params *opc_resample_of(const opc_case *c)
{
    return (const opc_resample_params *)c->params;
}

extern const opc_key opc_resample_keys[];

/* Validates the keys, and declares src and dst. */
opc_status opc_resample_check_shapes(opc_case *c);

/* Forward output o of `out` reads coordinate (slope * o + offset) / denominator of `in`. */
typedef struct {
    int64_t slope, offset, denominator;
} opc_coordinate;

opc_coordinate opc_resample_coordinate(opc_coords coords, int64_t in, int64_t out);
int64_t opc_resample_nearest(const opc_resample_params *p, int64_t in, int64_t out, int64_t o);

typedef struct {
    int64_t index; /* along the axis of src */
    double weight; /* 0 for a tap that only an inexact coordinate reads */
    double most;   /* the weight, plus how far a device's may be from it */
} opc_tap;

/* The most taps of one forward output along an axis. */
#define OPC_MAX_TAPS 4

typedef struct {
    int64_t in, out; /* the sizes of the forward op */
    opc_coordinate coordinate;
    bool strays; /* a device may compute the coordinates in f32 */
    /* Only of a short axis: position i of dst has the taps from kept[first[i]] to the next's. */
    const int64_t *first;
    const opc_tap *kept;
} opc_tap_axis;

/* The state of every job but a forward nearest one. Axes are depth, height and width. */
typedef struct {
    const opc_job *job;
    opc_tap_axis axis[3];
    bool transposed;
    bool fragile;       /* a device may give some tap a weight of zero or less */
    int64_t most_terms; /* of one output, that are not zero */
} opc_tap_table;

opc_status opc_resample_make_taps(opc_job *job, bool transposed);

/* Goes through the taps of one position of dst along an axis. A long axis makes them on the way. */
typedef struct {
    const opc_tap *next, *end;
    int64_t o, last; /* the forward outputs that are still to be looked at */
    int64_t position;
    const opc_tap_table *table;
    const opc_tap_axis *axis;
    opc_tap made[OPC_MAX_TAPS];
} opc_taps;

void opc_taps_start_making(opc_taps *taps, const opc_tap_table *table, int axis, int64_t position);
const opc_tap *opc_taps_make_next(opc_taps *taps);
int64_t opc_taps_count_made(const opc_tap_table *table, int axis, int64_t position);

static inline void opc_taps_start(opc_taps *taps, const opc_tap_table *table, int axis,
                                  int64_t position)
{
    const opc_tap_axis *a = &table->axis[axis];
    if (!a->kept) {
        opc_taps_start_making(taps, table, axis, position);
        return;
    }
    taps->next = a->kept + a->first[position];
    taps->end = a->kept + a->first[position + 1];
    taps->o = taps->last = 0;
}

/* NULL after the last. A tap lasts until the next call. */
static inline const opc_tap *opc_taps_next(opc_taps *taps)
{
    if (taps->next < taps->end)
        return taps->next++;
    return taps->o < taps->last ? opc_taps_make_next(taps) : NULL;
}

static inline int64_t opc_taps_count(const opc_tap_table *table, int axis, int64_t position)
{
    const opc_tap_axis *a = &table->axis[axis];
    return a->kept ? a->first[position + 1] - a->first[position]
                   : opc_taps_count_made(table, axis, position);
}

/* Whether the first `axes` axes all have taps there. It is quick, however many one of them has. */
bool opc_has_taps(const opc_tap_table *table, const int64_t *position, int axes);

/* Inf and NaN decide the result alone, unless a device may not read them: then it is open. */
static inline double opc_resample_magnitude(double x, const opc_tap_table *table)
{
    return isfinite(x) || table->fragile ? fabs(x) : 0;
}

/* Three sums over an output's taps: of weight * x, weight * magnitude and most * magnitude. */
typedef struct {
    double sum, total, most;
} opc_blend;

/* The error of a blend of `terms` taps is (most - total) + most * gamma + underflow. */
opc_sum_bound opc_resample_bound(const opc_job *job, int64_t terms);

/* The scalar reference of a job that has taps. */
opc_element opc_resample_blend(const opc_job *job, const int64_t *at);

opc_element opc_resample_scalar(const opc_job *job, const int64_t *at);

#endif
