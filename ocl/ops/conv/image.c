#include "ocl/ops/conv/launch.h"

#define LARGEST_SIDE 8192     /* what every full-profile device with images allows */
#define MOST_PIXELS (1 << 20) /* images are further copies, padded to four channels */

static int64_t fours(int64_t count)
{
    return opc_ceil_div(count, 4);
}

static bool is_small(int64_t width, int64_t height)
{
    return width <= LARGEST_SIDE && height <= LARGEST_SIDE && width * height <= MOST_PIXELS;
}

static bool takes(const opc_case *c)
{
    const opc_conv_params *p = opc_conv_of(c);
    const opc_contraction_shape *g = &p->geometry;
    return !c->integer && g->groups == 1 && p->src.rank <= 4 &&
           is_small(fours(g->channels) * g->in[2], g->batch * g->in[1]) &&
           is_small(4 * fours(g->channels), fours(g->filters) * g->kernel[1] * g->kernel[2]);
}

static bool takes_halves(const opc_case *c)
{
    return takes(c) && c->type == OPC_F16 && c->accumulate == OPC_ACCUMULATE_F16;
}

/* An image of f32 may flush subnormals, so where a fill can make those it holds their bits. */
static opc_type channel_type(const opc_case *c)
{
    bool normal = c->fill == OPC_UNIFORM || c->fill == OPC_EXACT || c->fill == OPC_SPARSE ||
                  c->fill == OPC_SAME_SIGN;
    return c->type == OPC_F16 ? OPC_F16 : normal ? OPC_F32 : OPC_S32;
}

static void fill_source(const opc_plan *plan, const opc_buffer *buffer, const opc_inputs *inputs,
                        void *data)
{
    const opc_contraction_shape *g = &opc_conv_of(plan->c)->geometry;
    int64_t height = g->in[1], width = g->in[2];
    memset(data, 0, opc_buffer_bytes(buffer));
    for (int64_t row = 0; row < g->batch * g->channels * height; row++) {
        int64_t c = row / height % g->channels;
        int64_t y = row / height / g->channels * height + row % height;
        int64_t first = (y * fours(g->channels) + c / 4) * width * 4 + c % 4;
        for (int64_t x = 0; x < width; x++) {
            uint32_t bits =
                opc_load_bits(plan->c->type, inputs->data[OPC_CONV_SRC], row * width + x);
            opc_store_bits(buffer->type, data, first + 4 * x,
                           plan->c->type == OPC_BF16 ? bits << 16 : bits);
        }
    }
}

static int64_t place_weight(const opc_contraction_shape *g, int64_t width, int64_t filter,
                            int64_t tap)
{
    int64_t positions = g->taps / g->channels;
    return ((filter / 4 * positions + tap % positions) * width + tap / positions) * 4 + filter % 4;
}

static void fill_weights(const opc_plan *plan, const opc_buffer *buffer, const opc_inputs *inputs,
                         void *data)
{
    opc_reorder_weights(plan, buffer, inputs, place_weight, data);
}

static void plan_image(opc_planner *planner, const char *name, opc_buffer_fill *fill, int64_t width,
                       int64_t height)
{
    opc_plan_buffer_as(
        planner,
        (opc_buffer){name, channel_type(planner->c), 4 * width * height, fill, .detail = width},
        (opc_argument){OPC_ARG_IMAGE_2D, .channels = 4, .width = (size_t)width});
}

static void plan_images(opc_planner *planner)
{
    const opc_contraction_shape *g = &opc_conv_of(planner->c)->geometry;
    plan_image(planner, "src", fill_source, fours(g->channels) * g->in[2], g->batch * g->in[1]);
    plan_image(planner, "weights", fill_weights, 4 * fours(g->channels),
               fours(g->filters) * g->kernel[1] * g->kernel[2]);
    opc_plan_conv_window(planner);
    opc_plan_conv_bias(planner);
    opc_plan_arg(planner, "HOLDS_BITS", channel_type(planner->c) == OPC_S32);
    opc_plan_define(planner, "WIDTH", 4);
    opc_plan_source(planner, "conv_taps.cl");
    opc_plan_source(planner, "conv_image.cl");
    opc_plan_launch_items(planner, "conv_image",
                          g->batch * fours(g->filters) * g->out[1] * fours(g->out[2]));
}

static const opc_tile tiles[] = {
    {OPC_TILE_WIDTH, 4}, {OPC_TILE_CHANNELS, 4}, {OPC_TILE_FILTERS, 4}, {0}};

const opc_variant opc_conv_image = {
    .name = "image",
    .cases = "floats with one group and one or two spatial axes, in images of up to 2^20 pixels",
    .example = "conv src=2x6x5x7 weights=5x6x3x3 pad=1 bias=1",
    .takes = takes,
    .tiles = tiles,
    .plan = plan_images,
    .needs = OPC_HAS_IMAGES,
};

const opc_variant opc_conv_image_half = {
    .name = "image_half",
    .cases = "the f16 cases of image that have accumulate=f16",
    .example = "conv src=2x6x5x7 weights=5x6x3x3 pad=1 bias=1 type=f16 accumulate=f16",
    .takes = takes_halves,
    .tiles = tiles,
    .plan = plan_images,
    .needs = OPC_HAS_IMAGES | OPC_HAS_HALF,
};
