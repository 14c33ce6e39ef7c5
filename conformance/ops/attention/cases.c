/* attention's generator and classes. Moves set the derived sizes, and finish() writes the shapes.
 */
#include "conformance/cases/row.h"
#include "ref/ops/attention/attention.h"

static opc_attention_params *params(opc_draft *d)
{
    return (opc_attention_params *)d->c.params;
}

static opc_shape scores_of(opc_draft *d)
{
    opc_shape scores = d->c.dst.shape;
    scores.dim[3] = params(d)->keys;
    return scores;
}

static void finish(opc_draft *d)
{
    opc_attention_params *p = params(d);
    const int64_t *dst = d->c.dst.shape.dim;
    while (dst[1] % p->key_heads)
        p->key_heads--;
    p->causal &= dst[2] <= p->keys;
    p->query = (opc_shape){4, {dst[0], dst[1], dst[2], p->depth}};
    p->key = (opc_shape){4, {dst[0], p->key_heads, p->keys, p->depth}};
    p->value = (opc_shape){4, {dst[0], p->key_heads, p->keys, dst[3]}};
    opc_shape scores = scores_of(d);
    opc_fit_mask(&p->mask, &scores);
}

static void resize(opc_draft *d, const opc_shape *dst)
{
    (void)dst;
    finish(d);
}

/* OPC_TILE_TAPS is S, and OPC_TILE_FILTERS is D. */
static int64_t extent(const opc_case *c, opc_tile_axis axis)
{
    const opc_attention_params *p = opc_attention_of(c);
    return axis == OPC_TILE_TAPS ? p->keys : axis == OPC_TILE_FILTERS ? p->depth : 0;
}

static bool set_extent(opc_draft *d, opc_tile_axis axis, int64_t size)
{
    static const int64_t few[] = {1, 2, 3, 8};
    if (axis != OPC_TILE_TAPS && axis != OPC_TILE_FILTERS)
        return false;
    *(axis == OPC_TILE_TAPS ? &params(d)->keys : &params(d)->depth) = size;
    for (int i = 0; i < OPC_COUNT(few) && size > 64; i++)
        d->c.dst.shape.dim[i] = opc_min(d->c.dst.shape.dim[i], few[i] * (size > 1024 ? 1 : 2));
    return true;
}

static void draw_sizes(opc_draft *d)
{
    opc_attention_params *p = params(d);
    p->key_heads = opc_one_in(d, 2) ? d->c.dst.shape.dim[1] : opc_draw(d, 1, 4);
    p->keys = opc_one_in(d, 4) ? d->c.dst.shape.dim[2] : 1 + opc_draw(d, 1, 3) * 2;
    if (opc_one_in(d, 2))
        p->keys = opc_draw(d, 2, 70);
    p->depth = opc_one_in(d, 3) ? d->c.dst.shape.dim[3] : opc_draw(d, 1, 24);
}

static void draw_mask(opc_draft *d)
{
    opc_shape scores = scores_of(d);
    params(d)->mask = opc_draw_mask(d, &scores, 3);
}

static void draw_scores(opc_draft *d)
{
    opc_attention_params *p = params(d);
    p->scale = opc_one_in(d, 2) ? NAN : (double)OPC_PICK(d, 40, 5, 12, -20) / 40;
    p->causal = opc_one_in(d, 2);
    p->mask.rank = 0;
    if (opc_one_in(d, 3))
        draw_mask(d);
}

static double result_size(opc_draft *d)
{
    return 0.6 * opc_input_size(d, OPC_ATTENTION_VALUE);
}

static void set_sizes(opc_draft *d, opc_shape dst, int64_t keys, bool causal)
{
    d->c.dst.shape = dst;
    params(d)->keys = keys;
    params(d)->causal = causal;
}

static bool groups_heads(const opc_case *c)
{
    const opc_attention_params *p = opc_attention_of(c);
    return p->key_heads > 1 && p->heads > p->key_heads && p->batch > 1;
}

static void to_grouped_heads(opc_draft *d)
{
    int64_t groups = params(d)->key_heads = opc_draw(d, 2, 3);
    d->c.dst.shape.dim[0] = 2;
    d->c.dst.shape.dim[1] = groups * opc_draw(d, 2, 4);
}

static bool has_cached_keys(const opc_case *c)
{
    const opc_attention_params *p = opc_attention_of(c);
    return p->causal && p->queries > 1 && p->keys > p->queries;
}

static void to_cached_keys(opc_draft *d)
{
    int64_t queries = opc_draw(d, 2, 20);
    set_sizes(d, (opc_shape){4, {1, 2, queries, 8}}, queries + opc_draw(d, 1, 40), true);
}

static bool is_square(const opc_case *c)
{
    const opc_attention_params *p = opc_attention_of(c);
    return !p->causal && !p->mask.rank && p->queries > 1 && p->keys == p->queries;
}

static void to_square(opc_draft *d)
{
    int64_t queries = opc_draw(d, 2, 40);
    set_sizes(d, (opc_shape){4, {1, 2, queries, 8}}, queries, false);
    params(d)->mask.rank = 0;
}

static bool decodes(const opc_case *c)
{
    const opc_attention_params *p = opc_attention_of(c);
    return p->queries == 1 && p->depth >= 64 && p->depth == p->width && p->keys > 1;
}

static void to_decoding(opc_draft *d)
{
    int64_t depth = params(d)->depth = OPC_PICK(d, 64, 80, 128);
    params(d)->key_heads = 2;
    params(d)->scale = NAN;
    set_sizes(d, (opc_shape){4, {1, 4, 1, depth}}, opc_draw(d, 2, 100), true);
}

static bool masks_blocks(const opc_case *c)
{
    const opc_shape *mask = &opc_attention_of(c)->mask;
    return mask->rank && mask->dim[mask->rank - 1] >= 128;
}

static void to_masked_blocks(opc_draft *d)
{
    set_extent(d, OPC_TILE_TAPS, opc_draw(d, 128, 300));
    draw_mask(d);
}

static bool has_large_scores(const opc_case *c)
{
    return fabs(opc_attention_of(c)->factor) >= 64 && c->fill == OPC_UNIFORM;
}

/* Two terms keep the scores' own error small. */
static void to_large_scores(opc_draft *d)
{
    params(d)->scale = 100;
    params(d)->depth = 2;
    params(d)->keys = opc_draw(d, 20, 70);
    d->c.fill = OPC_UNIFORM;
}

static void list_long_loops(opc_draft *d)
{
    opc_emit(d, "query=1x2x1x2 key=1x1x70001x2 value=1x1x70001x4 fill=exact");
}

static void list_huge(opc_draft *d)
{
    opc_emit(d, "query=1x2x9x8 key=1x1x2x8 value=1x1x2x8 type=f16 halo=64000000");
}

static const opc_edge_class classes[] = {
    {"grouped_heads", "Several key heads, each shared by several query heads, in a batch",
     OPC_SMOKE, groups_heads, .steer = to_grouped_heads},
    {"cached_keys", "Causal, with more keys than queries, so that the diagonal is shifted",
     OPC_SMOKE, has_cached_keys, .steer = to_cached_keys},
    {"square", "As many queries as keys, and yet not causal", OPC_SMOKE, is_square,
     .steer = to_square},
    {"decoding", "One query, and heads of a real size", OPC_SMOKE, decodes, .steer = to_decoding},
    {"masked_blocks",
     "Whole leading tiles of keys are masked, so a running maximum meets only -Inf", OPC_SMOKE,
     masks_blocks, .steer = to_masked_blocks},
    {"large_scores", "Scores that overflow exp unless their maximum is taken off", OPC_SMOKE,
     has_large_scores, .steer = to_large_scores},
    OPC_LONG_LOOP_CLASS(list_long_loops),
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_attention_case_generator = {
    .min_rank = 4,
    .max_rank = 4,
    .resize = resize,
    .moves = (const opc_move[]){opc_draw_float_source, draw_sizes, draw_scores, NULL},
    .result_size = result_size,
    .classes = {opc_row_classes, classes},
    .without = (const char *const[]){OPC_WITHOUT_TIES, "spare_lanes", "reorder", "lowest_rank",
                                     "highest_rank", NULL},
    .finish = finish,
    .extent = extent,
    .set_extent = set_extent,
};
