/* convert's generator and classes: every conversion and every activation. */
#include "conformance/cases/chain.h"

/* The vector variants take their width from the seed. So many seeds in a row give each width. */
#define WIDTH_SEEDS 5

static void resize(opc_draft *d, const opc_shape *dst)
{
    *(opc_shape *)((char *)&d->c + opc_key_find(d->op, "src")->offset) = *dst;
}

/* To each type, under each rule that it has. */
static void emit_conversions(opc_draft *d, const char *shape, opc_type type, const char *fill)
{
    for (opc_type to = 0; to < OPC_TYPES; to++) {
        int rounds = opc_is_integer(to) && !opc_is_integer(type) ? 2 : 1;
        int overflows = opc_size_of(to) == 1 ? 2 : 1;
        for (int i = 0; i < rounds * overflows; i++)
            opc_emit(d, "src=%s type=%s dst_type=%s round=%s overflow=%s fill=%s", shape,
                     opc_types[type].name, opc_types[to].name, i % rounds ? "away" : "even",
                     i / rounds ? "wrap" : "saturate", fill);
    }
}

static bool converts_edges(const opc_case *c)
{
    return c->type != c->dst_type && !c->post.count &&
           (c->fill == OPC_TIES || c->fill == OPC_SPECIAL);
}

static void list_type_pairs(opc_draft *d)
{
    for (opc_type type = 0; type < OPC_TYPES; type++) {
        emit_conversions(d, "1x3x5x37", type, "ties");
        emit_conversions(d, "1x3x5x37", type, "special");
    }
    for (int seed = 0; seed < WIDTH_SEEDS; seed++) {
        opc_emit(d, "src=1x3x5x53 dst_type=s8 fill=ties seed=%d", seed);
        opc_emit(d, "src=1x3x5x53 type=s8 dst_type=u8 fill=special seed=%d", seed);
    }
}

static bool has_half_rows(const opc_case *c)
{
    return (c->type == OPC_F16 || c->dst_type == OPC_F16) && c->layout == OPC_PLAIN &&
           c->dst_layout == OPC_PLAIN && !c->post.count;
}

/* A halo keeps the rows apart, so each is loaded and stored at its own width and alignment. */
static void list_half_widths(opc_draft *d)
{
    for (int width = 1; width <= (d->level == OPC_SMOKE ? 17 : 35); width++) {
        opc_emit(d, "src=2x3x5x%d dst_type=f16 halo=1 dst_halo=1 fill=ties", width);
        opc_emit(d, "src=2x3x5x%d type=f16 dst_type=f32 halo=1 dst_halo=1 fill=special", width);
    }
    for (int seed = 0; seed < WIDTH_SEEDS; seed++) {
        opc_emit(d, "src=1x3x5x53 dst_type=f16 dst_halo=1 fill=ties seed=%d", seed);
        opc_emit(d, "src=1x3x5x53 type=f16 dst_type=f32 halo=1 fill=special seed=%d", seed);
        if (d->level > OPC_SMOKE)
            opc_emit(d, "src=1x16x16x256 type=f16 fill=sweep seed=%d", seed);
    }
}

/* Whether the chain is one activation, perhaps after a scale. */
static bool activates(const opc_case *c)
{
    const opc_chain *post = &c->post;
    return (post->count == 1 || (post->count == 2 && opc_post_is(&post->step[0], "scale"))) &&
           opc_form_of(&post->step[post->count - 1]) == OPC_POST_UNARY;
}

static bool activates_f32(const opc_case *c)
{
    return c->type == OPC_F32 && c->dst_type == OPC_F32 && activates(c);
}

static void list_activations(opc_draft *d)
{
    for (const opc_activation *row = opc_activations; row->text; row++) {
        opc_emit(d, "src=1x3x7x37 post=%s fill=special", row->text);
        if (row->needs & OPC_WHOLE)
            continue;
        opc_emit(d, "src=1x3x7x37 post=%s fill=wide", row->text);
        /* A power of two scales exactly, so the interval is the activation's own. */
        opc_emit(d, "src=1x3x7x37 post=%s%s", row->needs & OPC_BELOW_ONE ? "" : "scale:8,",
                 row->text);
    }
    for (int away = 0; away < 2; away++)
        opc_emit(d, "src=1x3x7x37 post=scale:0.25,round round=%s fill=exact",
                 away ? "away" : "even");
}

static bool meets_nan(const opc_case *c)
{
    return c->nan != OPC_NAN_IGNORE && c->fill == OPC_SPECIAL && c->drops_nan;
}

static void list_nans(opc_draft *d)
{
    static const char *const steps[] = {"relu", "clamp:-1:6", "hardsigmoid", "min:full",
                                        "max:full"};
    for (int i = 0; i < OPC_COUNT(steps); i++)
        for (int either = 0; either < 2; either++)
            opc_emit(d, "src=1x3x7x37 post=%s nan=%s fill=special", steps[i],
                     either ? "either" : "propagate");
}

static bool sweeps(const opc_case *c)
{
    return c->fill == OPC_SWEEP && opc_size_of(c->type) <= 2 &&
           opc_elements(&c->dst.shape) >> 8 * opc_size_of(c->type);
}

static const opc_type swept_types[] = {OPC_S8, OPC_U8, OPC_F16, OPC_BF16};

static const char *sweep_shape(opc_type type)
{
    return opc_size_of(type) == 1 ? "1x4x4x16" : "1x16x16x256";
}

static bool sweeps_conversion(const opc_case *c)
{
    return sweeps(c) && !c->post.count;
}

static void list_conversion_sweeps(opc_draft *d)
{
    for (int i = 0; i < (d->level == OPC_SMOKE ? 2 : OPC_COUNT(swept_types)); i++)
        emit_conversions(d, sweep_shape(swept_types[i]), swept_types[i], "sweep");
}

static bool sweeps_activation(const opc_case *c)
{
    return sweeps(c) && activates(c);
}

/* An f32 output shows the whole error. Raw bytes mostly lie where an activation is flat. */
static void list_activation_sweeps(opc_draft *d)
{
    for (const opc_activation *row = opc_activations; row->text; row++)
        for (int i = 0; i < OPC_COUNT(swept_types); i++) {
            opc_type type = swept_types[i];
            const char *shape = sweep_shape(type), *name = opc_types[type].name;
            opc_emit(d, "src=%s type=%s dst_type=f32 post=%s fill=sweep", shape, name, row->text);
            if (type == OPC_F16)
                opc_emit(d, "src=%s type=f16 post=%s fill=sweep", shape, row->text);
            else if (opc_is_integer(type) && !(row->needs & OPC_WHOLE))
                opc_emit(d, "src=%s type=%s dst_type=f32 post=scale:%s,%s fill=sweep", shape, name,
                         row->needs & OPC_BELOW_ONE ? "0.0078125" : "0.03125", row->text);
        }
}

static bool samples_binades(const opc_case *c)
{
    return c->type == OPC_F32 && c->fill == OPC_BINADES && opc_elements(&c->dst.shape) >= 512;
}

/* 512 elements hold each sign and exponent once. Full takes 8,192 values of each. */
static void list_binades(opc_draft *d)
{
    for (int dense = 0; dense <= (d->level == OPC_FULL); dense++) {
        const char *shape = dense ? "1x64x128x512" : "1x2x8x512";
        emit_conversions(d, shape, OPC_F32, "binades");
        for (const opc_activation *row = opc_activations; row->text; row++)
            opc_emit(d, "src=%s post=%s fill=binades", shape, row->text);
    }
}

static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=1x3x27001x27001 type=s8 dst_type=u8 overflow=wrap");
}

static const opc_edge_class classes[] = {
    {"type_pairs", "Each type to each other, on ties, saturation edges and special values",
     OPC_SMOKE, converts_edges, .list = list_type_pairs},
    {"half_widths", "f16 rows of each width, with ties and subnormals", OPC_SMOKE, has_half_rows,
     .list = list_half_widths},
    {"activations", "Each activation alone in f32", OPC_SMOKE, activates_f32,
     .list = list_activations},
    {"nan_wins", "Steps with a minimum or maximum that may or must pass on a NaN", OPC_SMOKE,
     meets_nan, .list = list_nans},
    {"conversion_sweep", "Every 8-bit input to each type; from standard on, every 16-bit one",
     OPC_SMOKE, sweeps_conversion, .list = list_conversion_sweeps},
    {"activation_sweep", "Every s8, u8, f16 and bf16 input through each activation", OPC_STANDARD,
     sweeps_activation, .list = list_activation_sweeps},
    {"binades", "Every f32 binade through each conversion and activation", OPC_STANDARD,
     samples_binades, .list = list_binades},
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_convert_case_generator = {
    .min_rank = 1,
    .max_rank = OPC_MAX_RANK,
    .resize = resize,
    .moves = (const opc_move[]){NULL},
    .result_size = opc_source_size,
    .classes = {classes},
};
