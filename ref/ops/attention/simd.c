/*
 * A bundle of queries that share their keys goes through those together, one query in each lane.
 * Only its rows of scores are held. The weighted sums then run along the values' columns.
 */
#include "ref/ops/softmax/simd.h"

#include "ref/ops/attention/attention.h"

enum { BUNDLE = DOUBLES, KEYS_AT_ONCE = 4 };

typedef struct {
    opc_row_reader input[OPC_ATTENTION_VALUE + 1], mask;
    int64_t rows, bundles; /* of one key head */
    int64_t held;          /* the most queries in a bundle */
    int64_t keys, width;   /* the room for a row of scores, and for one of outputs */
    int64_t loose;         /* the room for what is being read */
} work;

/* Arrays that hold a row for each query have the pitches of `work`. */
typedef struct {
    const work *w;
    const opc_attention_params *p;
    int64_t key_head, first, count; /* rows of all B x H x T */
    int64_t visible;                /* the most keys that one of them sees */
    double *loose, *queries, *score, *weight, *sum, *total;
} bundle;

static void read_queries(const bundle *b)
{
    int64_t depth = b->p->depth;
    for (int q = 0; q < BUNDLE; q++) {
        if (q < b->count)
            opc_row_read(&b->w->input[OPC_ATTENTION_QUERY], (b->first + q) * depth, depth,
                         b->loose);
        for (int64_t d = 0; d < depth; d++)
            b->queries[d * BUNDLE + q] = b->loose[d];
    }
}

/* Leaves the dot products in `score`, and their sizes in `weight`. */
static void multiply_keys(const bundle *b, int64_t s)
{
    int64_t depth = b->p->depth, count = opc_min(KEYS_AT_ONCE, b->visible - s);
    opc_row_read(&b->w->input[OPC_ATTENTION_KEY], (b->key_head * b->p->keys + s) * depth,
                 count * depth, b->loose);
    vd dot[KEYS_AT_ONCE] = {{0}}, size[KEYS_AT_ONCE] = {{0}};
    for (int64_t d = 0; d < depth; d++) {
        vd query = load_doubles(b->queries + d * BUNDLE);
        UNROLL
        for (int k = 0; k < KEYS_AT_ONCE; k++) {
            vd key = doubles(b->loose[opc_min(k, count - 1) * depth + d]);
            dot[k] = add_product(dot[k], query, key);
            size[k] = add_product(size[k], absolute(query), absolute(key));
        }
    }
    for (int q = 0; q < b->count; q++)
        for (int k = 0; k < count; k++) {
            b->score[q * b->w->keys + s + k] = dot[k][q];
            b->weight[q * b->w->keys + s + k] = size[k][q];
        }
}

/* Turns query q's sizes into its weights, which are zero for the keys that it does not see. */
static opc_attention_query weigh(const opc_job *job, const bundle *b, int q)
{
    int64_t row = b->first + q, visible = opc_attention_visible(b->p, row % b->p->queries);
    double *score = b->score + q * b->w->keys, *size = b->weight + q * b->w->keys;
    bool masked = job->c->mask >= 0;
    if (masked)
        opc_row_read(&b->w->mask, row * b->p->keys, visible, b->loose);
    for (int64_t s = 0; s < visible; s += DOUBLES)
        store_doubles(score + s, b->p->factor * load_doubles(score + s) +
                                     (masked ? load_doubles(b->loose + s) : doubles(0)));
    opc_attention_query query = {.weights = opc_weigh_vectors(score, visible, b->loose)};
    vd largest = doubles(0), notable = doubles(0);
    for (int64_t s = 0; s < visible; s += DOUBLES) {
        vd x = load_doubles(size + s);
        largest = choose(is_before(s, visible), higher(largest, x), largest);
        notable =
            choose(are_notable(score, s, visible, query.weights.max), higher(notable, x), notable);
    }
    query.size = largest_of(largest);
    query.notable_size = largest_of(notable);
    opc_attention_study(job, row, b->key_head, &query);
    memcpy(size, b->loose, (size_t)visible * sizeof *size);
    memset(size + visible, 0, (size_t)(b->visible - visible) * sizeof *size);
    return query;
}

static void add_values(const bundle *b, int64_t s)
{
    int64_t width = b->p->width, count = opc_min(KEYS_AT_ONCE, b->visible - s);
    opc_row_read(&b->w->input[OPC_ATTENTION_VALUE], (b->key_head * b->p->keys + s) * width,
                 count * width, b->loose);
    for (int q = 0; q < b->count; q++) {
        double weight[KEYS_AT_ONCE];
        for (int k = 0; k < KEYS_AT_ONCE; k++)
            weight[k] = k < count ? b->weight[q * b->w->keys + s + k] : 0;
        double *sums = b->sum + q * b->w->width, *totals = b->total + q * b->w->width;
        for (int64_t e = 0; e < width; e += DOUBLES) {
            vd sum = load_doubles(sums + e), total = load_doubles(totals + e);
            UNROLL
            for (int k = 0; k < KEYS_AT_ONCE; k++) {
                if (weight[k] == 0)
                    continue;
                vd term = weight[k] * load_doubles(b->loose + k * width + e);
                sum += term;
                total += absolute(term);
            }
            store_doubles(sums + e, sum);
            store_doubles(totals + e, total);
        }
    }
}

static void write_outputs(const bundle *b, int q, const opc_attention_query *query,
                          opc_epilogue *epilogue)
{
    const opc_job *job = epilogue->pass->job;
    opc_attention_bound bound = opc_attention_bound_of(job, query);
    const float *largest = opc_attention_largest(job, b->key_head) + 1;
    for (int64_t e = 0, at = q * b->w->width; e < b->p->width; e++, at++)
        opc_row_put(
            epilogue, (b->first + q) * b->p->width + e,
            opc_attention_output(&bound, query->weights.sum, b->sum[at], b->total[at], largest[e]));
}

static void run_bundle(const void *context, int64_t number, double *room, opc_epilogue *epilogue)
{
    const opc_job *job = epilogue->pass->job;
    const work *w = context;
    int64_t within = number % w->bundles * BUNDLE;
    bundle b = {w, opc_attention_of(job->c), .key_head = number / w->bundles, .loose = room};
    b.first = b.key_head * w->rows + within;
    b.count = opc_min(BUNDLE, w->rows - within);
    b.score = room + w->loose;
    b.weight = b.score + w->held * w->keys;
    b.sum = b.weight + w->held * w->keys;
    b.total = b.sum + w->held * w->width;
    b.queries = b.total + w->held * w->width;
    for (int64_t row = b.first; row < b.first + b.count; row++)
        b.visible = opc_max(b.visible, opc_attention_visible(b.p, row % b.p->queries));

    read_queries(&b);
    for (int64_t s = 0; s < b.visible; s += KEYS_AT_ONCE)
        multiply_keys(&b, s);
    opc_attention_query queries[BUNDLE];
    for (int q = 0; q < b.count; q++)
        queries[q] = weigh(job, &b, q);
    memset(b.sum, 0, (size_t)(2 * w->held * w->width) * sizeof *b.sum);
    for (int64_t s = 0; s < b.visible; s += KEYS_AT_ONCE)
        add_values(&b, s);
    for (int q = 0; q < b.count; q++)
        write_outputs(&b, q, &queries[q], epilogue);
}

opc_status TIERED(opc_attention_simd)(opc_pass *pass)
{
    const opc_job *job = pass->job;
    const opc_attention_params *p = opc_attention_of(job->c);
    work w;
    for (int i = 0; i <= OPC_ATTENTION_VALUE; i++) {
        opc_rows whole = opc_rows_of(&job->c->input[i].shape, ~0u);
        opc_row_reader_init(&w.input[i], job, i, &whole.shape, &whole);
    }
    opc_rows scores = opc_rows_of(&(opc_shape){4, {p->batch, p->heads, p->queries, p->keys}}, ~0u);
    if (job->c->mask >= 0)
        opc_row_reader_init(&w.mask, job, job->c->mask, &p->mask, &scores);
    w.rows = p->heads / p->key_heads * p->queries;
    w.bundles = opc_ceil_div(w.rows, BUNDLE);
    w.held = opc_min(BUNDLE, w.rows);
    w.keys = opc_row_room(p->keys);
    w.width = opc_row_room(p->width);
    w.loose = opc_max(w.keys, KEYS_AT_ONCE * opc_row_room(opc_max(p->depth, p->width)));
    return opc_run_rows(pass, p->batch * p->key_heads * w.bundles,
                        w.loose + 2 * w.held * (w.keys + w.width) + BUNDLE * p->depth, run_bundle,
                        &w);
}
