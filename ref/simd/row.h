/*
 * Rows on vectors: the core of every op that works on whole rows. A row is read into doubles, in an
 * array with opc_row_room(). Functions read and write whole sets of lanes, past `count` too.
 */
#ifndef OPC_SIMD_ROW_H
#define OPC_SIMD_ROW_H

#include "ref/core/row.h"
#include "ref/simd/epilogue.h"
#include "ref/simd/range.h"

#define opc_row_reader_init TIERED(opc_row_reader_init)
#define opc_row_read TIERED(opc_row_read)
#define opc_row_fold TIERED(opc_row_fold)
#define opc_row_total TIERED(opc_row_total)
#define opc_row_extreme TIERED(opc_row_extreme)
#define opc_row_place TIERED(opc_row_place)
#define opc_run_rows TIERED(opc_run_rows)

static inline int64_t opc_row_room(int64_t count)
{
    return opc_round_up(count, OPC_ROW_LANES);
}

typedef struct {
    opc_view view;
    opc_type type;
    const void *data;
} opc_row_reader;

/* For an input whose elements, taken as `shape`, broadcast to the shape of the rows. */
void opc_row_reader_init(opc_row_reader *reader, const opc_job *job, int input,
                         const opc_shape *shape, const opc_rows *rows);

/* Element i of a row is at position row * length + i. */
void opc_row_read(const opc_row_reader *reader, int64_t position, int64_t count, double *out);

/* Which doubles of the vector at place i come before `count`. */
INLINE vmask is_before(int64_t i, int64_t count)
{
    return lt(widen_ints(lane_numbers(), 0), doubles((double)(count - i)));
}

/* What is taken of each x, with a given number a. */
typedef enum {
    OPC_FOLD_SUM,
    OPC_FOLD_MAGNITUDES,
    OPC_FOLD_SQUARES, /* of x - a */
    OPC_FOLD_UNLIKE,  /* counts the magnitudes that are not a */
    OPC_FOLD_PRODUCT,
    OPC_FOLD_GROWTH, /* the product of the magnitudes above 1 */
    OPC_FOLD_MIN,    /* these two ignore a NaN */
    OPC_FOLD_MAX,
} opc_fold;

/* Takes elements into `lanes`. Every piece of a row but its last has whole sets of lanes. */
void opc_row_fold(opc_fold how, double a, const double *x, int64_t count, opc_lanes *lanes);

/* The result for a whole row: of a fold that adds, and of the last two. */
double opc_row_total(opc_fold how, double a, const double *x, int64_t count);
double opc_row_extreme(opc_fold how, const double *x, int64_t count);

/* As opc_epilogue_add(), for outputs that lie `step` apart. */
int opc_row_place(opc_epilogue *epilogue, int64_t index, int64_t step, int count);

/* Hands the epilogue a single output. */
static inline void opc_row_put(opc_epilogue *epilogue, int64_t index, opc_element e)
{
    int place = opc_epilogue_add(epilogue, index, 1);
    epilogue->bounded.value[place] = e.value;
    epilogue->bounded.range.lo[place] = e.range.lo;
    epilogue->bounded.range.hi[place] = e.range.hi;
}

/* Writes a value and its error on both sides at place i of the epilogue's block. */
INLINE void store_within(opc_epilogue *epilogue, int i, vd value, vd error)
{
    store_doubles(epilogue->bounded.value + i, value);
    store_range(&epilogue->bounded.range, i, (vrange){value - error, value + error});
}

/* Calls `function` for each of `count` rows, with room for so many doubles. The pass is bounded. */
typedef void opc_row_function(const void *context, int64_t row, double *room,
                              opc_epilogue *epilogue);
opc_status opc_run_rows(opc_pass *pass, int64_t count, int64_t room, opc_row_function *function,
                        const void *context);

#endif
