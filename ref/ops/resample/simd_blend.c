/*
 * opc_resample_blend(), for a tile of columns at a time. Each row of the source is blended along
 * its width once, and kept for the output rows that share it. A product may fuse only where its
 * weight is an f32 value.
 */
#include "ref/core/reference.h"
#include "ref/ops/resample/simd.h"
#include "ref/simd/element.h"
#include "ref/simd/range.h"

#define TILE 256    /* columns */
#define KEPT_ROWS 8 /* of each plane */
#define KEPT_PLANES 4
#define KEPT_TAPS 1024 /* of `column_tap` */
#define KEPT_BOUNDS 4
#define TASK_WORK 65536

/* The three sums of opc_blend. */
typedef struct {
    vd sum, total, most;
} blend;

typedef struct {
    blend part[TILE / DOUBLES];
} row;

/* The j-th taps of WORDS columns. A column that has fewer is not `live`, and adds zeros. */
typedef struct {
    vd weight[2], most[2];
    vi live, offset;
    int64_t base;
    bool near;
} column_tap;

/* opc_resample_bound() of each column, in a row whose other axes have `terms` taps. */
typedef struct {
    vd gamma[TILE / DOUBLES], underflow[TILE / DOUBLES];
    int64_t terms;
} row_bound;

typedef struct {
    const opc_job *job;
    const opc_tap_table *table;
    int64_t in[3], out[3], elements;
    int64_t width, tiles;            /* of a tile, and in a row */
    int64_t rows, task_rows, shares; /* output rows: all, in a task; tasks for each tile */
    bool direct;                     /* rows may use store_directly() */
    bool gaps;                       /* some rows may have no taps */
    bool large;                      /* see store_result() */
} plan;

typedef struct {
    int64_t tile, first; /* the tile that the rest describes, and its first column */
    int count;
    int64_t most_taps[TILE / WORDS];
    bool taps_kept;
    bool empty;      /* no column has a tap */
    bool near, fuse; /* of all the kept taps: load_near() serves them; their weights are f32 */
    int64_t row_of[KEPT_PLANES * KEPT_ROWS];
    vd terms[TILE / DOUBLES];
    row_bound bounds[KEPT_BOUNDS];
    row kept[KEPT_PLANES * KEPT_ROWS], plane, volume;
    column_tap taps[KEPT_TAPS];
} workspace;

static void start_lanes(const plan *p, const workspace *w, int column, opc_taps lanes[WORDS])
{
    for (int lane = 0; lane < WORDS && column + lane < w->count; lane++)
        opc_taps_start(&lanes[lane], p->table, 2, w->first + column + lane);
}

/* Lanes past the end of the tile repeat its last column. */
static void make_tap(const workspace *w, int column, opc_taps lanes[WORDS], column_tap *tap)
{
    *tap = (column_tap){.base = INT32_MAX};
    const opc_tap *from = NULL;
    for (int lane = 0; lane < WORDS; lane++) {
        if (column + lane < w->count)
            from = opc_taps_next(&lanes[lane]);
        if (!from)
            continue;
        tap->base = opc_min(tap->base, from->index);
        tap->weight[lane / DOUBLES][lane % DOUBLES] = from->weight;
        tap->most[lane / DOUBLES][lane % DOUBLES] = from->most;
        tap->live[lane] = -1;
        tap->offset[lane] = (int32_t)from->index;
    }
    tap->offset = (tap->offset - (int32_t)tap->base) & tap->live;
    tap->near = are_near(tap->offset);
}

static void keep_taps(const plan *p, workspace *w)
{
    column_tap *tap = w->taps;
    for (int column = 0; column < w->count; column += WORDS) {
        opc_taps lanes[WORDS];
        start_lanes(p, w, column, lanes);
        for (int64_t j = 0; j < w->most_taps[column / WORDS]; j++, tap++) {
            make_tap(w, column, lanes, tap);
            w->near &= tap->near;
            w->fuse &= all(eq(to_f32(tap->weight[0]), tap->weight[0]) &
                           eq(to_f32(tap->weight[1]), tap->weight[1]));
        }
    }
}

static void start_tile(const plan *p, workspace *w, int64_t tile)
{
    w->tile = tile;
    w->first = tile * p->width;
    w->count = (int)opc_min(p->width, p->out[2] - w->first);
    int64_t all = 0, taps = 0;
    for (int column = 0; column < w->count; column += WORDS) {
        int64_t most_taps = 0;
        for (int i = column; i < column + WORDS; i++) {
            taps = i < w->count ? opc_taps_count(p->table, 2, w->first + i) : taps;
            w->terms[i / DOUBLES][i % DOUBLES] = (double)taps;
            most_taps = opc_max(most_taps, taps);
        }
        all += w->most_taps[column / WORDS] = most_taps;
    }
    w->empty = !all;
    w->near = w->fuse = w->taps_kept = all <= KEPT_TAPS;
    if (w->taps_kept)
        keep_taps(p, w);
    for (int i = 0; i < OPC_COUNT(w->row_of); i++)
        w->row_of[i] = -1;
    for (int i = 0; i < KEPT_BOUNDS; i++)
        w->bounds[i].terms = -1;
}

/* The same modulo 2^32, and no larger than 2^31. */
INLINE vd wrapped(vd x)
{
    return x - (x + 0x1.8p84 - 0x1.8p84);
}

INLINE blend add_tap(blend to, vd weight, vd most_weight, blend inner, bool integer)
{
    vd sum = to.sum + weight * inner.sum;
    return (blend){integer ? wrapped(sum) : sum, to.total + weight * inner.total,
                   to.most + most_weight * inner.most};
}

INLINE void blend_columns(opc_type type, const plan *p, const workspace *w, int64_t start, row *out)
{
    const void *data = p->job->input[0];
    const column_tap *next = w->taps;
    bool integer = is_integer(type) && p->job->c->integer, fragile = p->table->fragile;
    for (int column = 0; column < w->count; column += WORDS) {
        blend b[2] = {0};
        opc_taps lanes[WORDS];
        if (!w->taps_kept)
            start_lanes(p, w, column, lanes);
        for (int64_t j = 0; j < w->most_taps[column / WORDS]; j++) {
            column_tap made;
            const column_tap *tap = w->taps_kept ? next++ : &made;
            if (!w->taps_kept)
                make_tap(w, column, lanes, &made);
            int64_t base = start + tap->base;
            prefetch(data, base * size_of(type) + AHEAD);
            vi x = tap->live & (tap->near && base + 2 * WORDS <= p->elements
                                    ? load_near(type, data, base, tap->offset)
                                    : load_far(type, data, base, (const int32_t *)&tap->offset));
            bool finite = is_integer(type) || !any_word((x & INT32_MAX) >= 0x7f800000);
            UNROLL
            for (int half = 0; half < 2; half++) {
                vd value = as_doubles(x, half, is_integer(type)), size = absolute(value);
                if (!finite) {
                    size = fragile ? size : choose(is_finite(value), size, doubles(0));
                    value = choose(lt(doubles(0), tap->weight[half]), value, doubles(0));
                }
                b[half] = add_tap(b[half], tap->weight[half], tap->most[half],
                                  (blend){value, size, size}, integer);
            }
        }
        out->part[column / DOUBLES] = b[0];
        out->part[column / DOUBLES + 1] = b[1];
    }
}

/*
 * The same for f32 elements that are all finite, which shows only at the end: returns whether they
 * were. A lane that is not live reads some element, and gives it weights of zero.
 */
INLINE bool blend_finite_columns(bool fuse, const workspace *w, const float *data, row *out)
{
    const column_tap *tap = w->taps;
    vd all_most = doubles(0);
    for (int block = 0, blocks = (w->count + WORDS - 1) / WORDS; block < blocks; block++) {
        blend b[2] = {0};
        for (const column_tap *end = tap + w->most_taps[block]; tap < end; tap++) {
            prefetch(data, tap->base * 4 + AHEAD);
            vf x = (vf)load_near(OPC_F32, data, tap->base, tap->offset);
            UNROLL
            for (int half = 0; half < 2; half++) {
                vd value = widen(x, half), size = absolute(value), weight = tap->weight[half];
                b[half] = fuse ? (blend){add_product(b[half].sum, weight, value),
                                         add_product(b[half].total, weight, size),
                                         b[half].most + tap->most[half] * size}
                               : add_tap(b[half], weight, tap->most[half],
                                         (blend){value, size, size}, false);
            }
        }
        out->part[2 * block] = b[0];
        out->part[2 * block + 1] = b[1];
        all_most += b[0].most + b[1].most;
    }
    return all(lt(all_most, doubles(INFINITY)));
}

static void blend_row(const plan *p, const workspace *w, int64_t start, row *out)
{
    if (p->job->c->type == OPC_F32 && w->near && start + p->in[2] + 2 * WORDS <= p->elements) {
        const float *data = (const float *)p->job->input[0] + start;
        if (w->fuse ? blend_finite_columns(true, w, data, out)
                    : blend_finite_columns(false, w, data, out))
            return;
    }
    FOR_TYPE(p->job->c->type, blend_columns, p, w, start, out);
}

/* A row of the source, blended along its width. */
static const row *source_row(const plan *p, workspace *w, int64_t plane, int64_t y)
{
    int64_t index = plane * p->in[1] + y;
    int64_t slot = (p->in[0] > 1 ? plane % KEPT_PLANES * KEPT_ROWS : 0) + y % KEPT_ROWS;
    if (w->row_of[slot] != index)
        blend_row(p, w, index * p->in[2], &w->kept[slot]);
    w->row_of[slot] = index;
    return &w->kept[slot];
}

/* Rows that are still to be added, with their taps' weights, to `before` or else to zero. */
typedef struct {
    const row *before, *from[KEPT_ROWS];
    opc_tap taps[KEPT_ROWS];
    int count;
} addends;

static void start_addends(addends *a, const row *before)
{
    a->before = before;
    a->count = 0;
}

static void append(addends *a, const opc_tap *tap, const row *from)
{
    a->taps[a->count] = *tap;
    a->from[a->count++] = from;
}

INLINE blend add_up(const addends *a, int count, int i, bool integer)
{
    blend b = a->before ? a->before->part[i] : (blend){0};
#pragma GCC unroll 2
    for (int j = 0; j < count; j++) {
        blend inner = a->from[j]->part[i];
        if (!(a->taps[j].weight > 0))
            inner.sum = doubles(0);
        b = add_tap(b, doubles(a->taps[j].weight), doubles(a->taps[j].most), inner, integer);
    }
    return b;
}

static void add_into(const plan *p, const workspace *w, const addends *a, row *out)
{
    for (int i = 0; i < 2 * opc_ceil_div(w->count, WORDS); i++)
        out->part[i] = add_up(a, a->count, i, p->job->c->integer);
}

/* The blend of one plane of the source for output row y. The last rows are left to the caller. */
static void blend_plane(const plan *p, workspace *w, int64_t plane, int64_t y, addends *a)
{
    opc_taps taps;
    opc_taps_start(&taps, p->table, 1, y);
    start_addends(a, NULL);
    for (const opc_tap *tap; (tap = opc_taps_next(&taps));) {
        /* Indices rise, so the rows of one batch all stay kept. */
        if (a->count == KEPT_ROWS || (a->count && tap->index - a->taps->index >= KEPT_ROWS)) {
            add_into(p, w, a, &w->plane);
            start_addends(a, &w->plane);
        }
        append(a, tap, source_row(p, w, plane, tap->index));
    }
}

/* Returns the number of taps along the depth and the height together. */
static int64_t blend_volume(const plan *p, workspace *w, int64_t volume, int64_t z, int64_t y,
                            addends *a)
{
    start_addends(a, NULL);
    if (w->empty || (p->gaps && !opc_has_taps(p->table, (const int64_t[]){z, y}, 2)))
        return 0;
    int64_t depth = opc_taps_count(p->table, 0, z);
    opc_taps taps;
    opc_taps_start(&taps, p->table, 0, z);
    for (const opc_tap *tap; (tap = opc_taps_next(&taps));) {
        if (depth == 1 && tap->weight == 1 && tap->most == 1) {
            blend_plane(p, w, volume * p->in[0] + tap->index, y, a);
            break;
        }
        if (a->count) {
            add_into(p, w, a, &w->volume);
            start_addends(a, &w->volume);
        }
        addends plane;
        blend_plane(p, w, volume * p->in[0] + tap->index, y, &plane);
        add_into(p, w, &plane, &w->plane);
        append(a, tap, &w->plane);
    }
    return depth * opc_taps_count(p->table, 1, y);
}

static const row_bound *bound_of(const plan *p, workspace *w, int64_t terms)
{
    row_bound *bounds = &w->bounds[terms % KEPT_BOUNDS];
    if (bounds->terms == terms)
        return bounds;
    opc_sum_bound bound = {0};
    int64_t known = -1;
    for (int i = 0; i < opc_round_up(w->count, WORDS); i++) {
        int64_t all = terms * (int64_t)w->terms[i / DOUBLES][i % DOUBLES];
        if (all != known)
            bound = opc_resample_bound(p->job, all);
        known = all;
        bounds->gamma[i / DOUBLES][i % DOUBLES] = bound.gamma;
        bounds->underflow[i / DOUBLES][i % DOUBLES] = bound.underflow;
    }
    bounds->terms = terms;
    return bounds;
}

static void put_sums(const plan *p, const workspace *w, const addends *a, int32_t *out)
{
    bool integer = p->job->c->integer;
    for (int i = 0; i * DOUBLES < w->count; i += 2) {
        vd sum[2];
        UNROLL
        for (int half = 0; half < 2; half++) {
            sum[half] = add_up(a, a->count, i + half, integer).sum;
            if (integer)
                sum[half] = choose(eq(sum[half], doubles(0x1p31)), -sum[half], sum[half]);
        }
        store_words(out + i * DOUBLES,
                    integer ? narrow_ints(sum[0], sum[1]) : (vi)narrow(sum[0], sum[1]));
    }
}

INLINE vd error_of(blend b, const row_bound *bound, int i)
{
    return (b.most - b.total) + b.most * bound->gamma[i] + bound->underflow[i];
}

/* From column `first` on. */
static void put_ranges(const plan *p, workspace *w, const addends *a, int64_t terms, int first,
                       opc_bounded_block *out, int place)
{
    const row_bound *bound = bound_of(p, w, terms);
    bool may_copy = terms == 1 && !p->job->model.flushes;
    for (int i = first / DOUBLES; i * DOUBLES < w->count; i++, place += DOUBLES) {
        blend b = add_up(a, a->count, i, false);
        vmask exact = eq(b.most, doubles(0));
        if (may_copy)
            exact |= eq(w->terms[i], doubles(1)) & eq(b.most, b.total);
        vrange range = sum_range(b.sum, b.total, error_of(b, bound, i));
        store_doubles(out->value + place, b.sum);
        store_range(&out->range, place, choose_range(exact, point(b.sum), range));
    }
}

/*
 * A row of several taps that needs nothing but rounding to f32 goes straight to the result, for as
 * long as no end is zero, NaN or open. Returns the columns done.
 */
INLINE int store_directly(int taps, const plan *p, const workspace *w, const addends *a,
                          const row_bound *bound, int64_t index)
{
    const opc_result *result = p->job->result;
    void *expected = result->expected, *los = result->lo, *his = result->hi;
    bool large = p->large;
    int column = 0;
    for (int count = w->count; column < count; column += WORDS) {
        vd sum[2], error[2];
        bool ordinary = true;
        UNROLL
        for (int half = 0; half < 2; half++) {
            blend b = {0};
#pragma GCC unroll 4
            for (int j = 0; j < taps; j++)
                b = add_tap(b, doubles(a->taps[j].weight), doubles(a->taps[j].most),
                            a->from[j]->part[column / DOUBLES + half], false);
            sum[half] = b.sum;
            error[half] = error_of(b, bound, column / DOUBLES + half);
            ordinary &= all(lt(doubles(0), b.most) & lt(b.total + error[half], doubles(FLT_MAX)));
        }
        vf lo = narrow(sum[0] - error[0], sum[1] - error[1]);
        vf hi = narrow(sum[0] + error[0], sum[1] + error[1]);
        if (!ordinary || any_word(~((vf)((vi)(lo * hi) & INT32_MAX) > 0)))
            break;
        store_result(OPC_F32, large, expected, index + column, count - column,
                     (vi)narrow(sum[0], sum[1]));
        store_result(OPC_F32, large, los, index + column, count - column, (vi)lo);
        store_result(OPC_F32, large, his, index + column, count - column, (vi)hi);
    }
    return column;
}

static int try_directly(const plan *p, workspace *w, const addends *a, int64_t terms, int64_t index)
{
    if (!p->direct || a->count < 2 || a->before)
        return 0;
    const row_bound *bound = bound_of(p, w, terms);
    switch (a->count) {
    case 2: return store_directly(2, p, w, a, bound, index);
    case 4: return store_directly(4, p, w, a, bound, index);
    default: return store_directly(a->count, p, w, a, bound, index);
    }
}

static void start(const void *context, void *scratch)
{
    (void)context;
    ((workspace *)scratch)->tile = -1;
}

static void run(const void *context, int64_t task, void *scratch, opc_epilogue *epilogue)
{
    const plan *p = context;
    workspace *w = scratch;
    if (w->tile != task / p->shares)
        start_tile(p, w, task / p->shares);
    int64_t index = task % p->shares * p->task_rows, end = opc_min(index + p->task_rows, p->rows);
    int64_t y = index % p->out[1], z = index / p->out[1] % p->out[0];
    for (int64_t volume = index / p->out[1] / p->out[0]; index < end; index++) {
        addends a;
        int64_t terms = blend_volume(p, w, volume, z, y, &a);
        int64_t output = index * p->out[2] + w->first;
        int done = try_directly(p, w, &a, terms, output);
        if (done < w->count) {
            int place = opc_epilogue_add(epilogue, output + done, w->count - done);
            if (epilogue->ranges)
                put_ranges(p, w, &a, terms, done, &epilogue->bounded, place);
            else
                put_sums(p, w, &a, epilogue->exact.word + place);
        }
        if (++y < p->out[1])
            continue;
        y = 0;
        z = z + 1 < p->out[0] ? z + 1 : 0;
        volume += !z;
    }
}

opc_status opc_run_blend(opc_pass *pass)
{
    const opc_case *c = pass->job->c;
    const opc_shape *src = &opc_resample_of(c)->src;
    plan p = {.job = pass->job, .table = pass->job->state, .elements = opc_elements(src)};
    opc_spatial_sizes(src, p.in);
    opc_spatial_sizes(&c->dst.shape, p.out);
    p.width = opc_round_up(opc_ceil_div(p.out[2], opc_ceil_div(p.out[2], TILE)), WORDS);
    p.direct = !pass->job->exact && !c->post.count && c->dst_type == OPC_F32 &&
               !pass->job->model.truncates && !pass->job->model.finite_only;
    p.gaps = p.out[0] > p.in[0] || p.out[1] > p.in[1];
    p.gaps &= p.table->transposed;
    p.large = pass->large;
    p.tiles = opc_ceil_div(p.out[2], p.width);
    p.rows = opc_elements(&c->dst.shape) / p.out[2];
    p.task_rows = opc_max(TASK_WORK / p.width / (c->work ? c->work : c->terms), 8);
    p.shares = opc_ceil_div(p.rows, p.task_rows);
    return opc_run_tasks(pass, &(opc_tasks){.count = p.tiles * p.shares,
                                            .work = opc_case_work(c),
                                            .ranges = !pass->job->exact,
                                            .scratch_bytes = sizeof(workspace),
                                            .context = &p,
                                            .start = start,
                                            .run = run});
}
