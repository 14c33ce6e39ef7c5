/* Moves change the geometry's output sizes and window. The source's sizes follow from those. */
#include "conformance/ops/conv/geometry.h"

#include "conformance/ops/conv/sums.h"

static opc_contraction_shape *geometry(opc_draft *d)
{
    return &opc_conv_draft(d)->geometry;
}

/* The first of depth, height and width that the case has. */
static int first_axis(const opc_case *c)
{
    return 5 - c->dst.shape.rank;
}

static int drawn_axis(opc_draft *d)
{
    return (int)opc_draw(d, first_axis(&d->c), 2);
}

static opc_shape spatial(const int64_t *values, int first)
{
    opc_shape shape = {.rank = 3 - first};
    memcpy(shape.dim, values + first, (size_t)shape.rank * sizeof *values);
    return shape;
}

/* Returns the source's size along an axis. Where the pads leave no room for one, the output grows.
 */
static int64_t fit_source(opc_draft *d, int i, int64_t *output_pad)
{
    opc_contraction_shape *g = geometry(d);
    int64_t window = (g->kernel[i] - 1) * g->dilation[i] + 1, pads = g->pad[i] + g->pad_end[i];
    if (opc_conv_draft(d)->transposed) {
        g->out[i] = opc_max(g->out[i], window - pads);
        *output_pad = (g->out[i] + pads - window) % g->stride[i];
        return (g->out[i] + pads - window) / g->stride[i] + 1;
    }
    int64_t unread = opc_draw(d, 0, g->stride[i] - 1);
    int64_t in = opc_max((g->out[i] - 1) * g->stride[i] + window - pads + unread, 1);
    g->out[i] = (in + pads - window) / g->stride[i] + 1;
    return in;
}

/* Writes the keys. */
static void store(opc_draft *d)
{
    opc_conv_params *p = opc_conv_draft(d);
    opc_contraction_shape *g = &p->geometry;
    int first = first_axis(&d->c), rank = 5 - first;
    p->groups = g->groups;
    p->src = (opc_shape){rank, {g->batch, g->groups * g->channels}};
    p->weights = (opc_shape){rank, {g->groups * g->filters, g->channels}};
    d->c.dst.shape = (opc_shape){rank, {g->batch, g->groups * g->filters}};
    if (p->transposed)
        p->weights = (opc_shape){rank, {g->groups * g->channels, g->filters}};
    int64_t output_pad[3] = {0};
    for (int i = first; i < 3; i++) {
        p->src.dim[2 + i - first] = fit_source(d, i, &output_pad[i]);
        p->weights.dim[2 + i - first] = g->kernel[i];
        d->c.dst.shape.dim[2 + i - first] = g->out[i];
    }
    p->output_pad = spatial(output_pad, first);
    p->stride = spatial(g->stride, first);
    p->dilation = spatial(g->dilation, first);
    p->pad = spatial(g->pad, first);
    p->pad_end = spatial(g->pad_end, first);
}

static bool is_depthwise(const opc_case *c)
{
    const opc_contraction_shape *g = &opc_conv_of(c)->geometry;
    return g->channels == 1 && g->groups > 1;
}

void opc_conv_resize(opc_draft *d, const opc_shape *dst)
{
    opc_contraction_shape *g = geometry(d);
    g->batch = dst->dim[0];
    if (is_depthwise(&d->c))
        g->groups = dst->dim[1] / (dst->dim[1] % g->filters ? 1 : g->filters);
    else if (dst->dim[1] % g->groups)
        g->groups = 1;
    g->filters = dst->dim[1] / g->groups;
    opc_spatial_sizes(dst, g->out);
    for (int i = 0; i < 3; i++) {
        int64_t span = (g->out[i] - 1) * g->stride[i] + (g->kernel[i] - 1) * g->dilation[i];
        if (g->pad[i] + g->pad_end[i] > span)
            g->pad[i] = g->pad_end[i] = 0;
    }
    store(d);
}

int64_t opc_conv_extent(const opc_case *c, opc_tile_axis axis)
{
    const opc_contraction_shape *g = &opc_conv_of(c)->geometry;
    switch (axis) {
    case OPC_TILE_CHANNELS: return g->channels;
    case OPC_TILE_FILTERS: return g->filters;
    case OPC_TILE_TAPS: return g->taps;
    default: return 0;
    }
}

/* Makes the kernel one row, of a width that divides the taps. */
static void set_taps(opc_draft *d, int64_t taps)
{
    opc_contraction_shape *g = geometry(d);
    int64_t width = is_depthwise(&d->c) ? taps : g->kernel[2];
    while (taps % width)
        width--;
    for (int i = 0; i < 3; i++) {
        g->kernel[i] = i == 2 ? width : 1;
        g->pad[i] = opc_min(g->pad[i], g->kernel[i] - 1);
        g->pad_end[i] = opc_min(g->pad_end[i], g->kernel[i] - 1);
    }
    g->channels = taps / width;
}

void opc_conv_deepen(opc_draft *d, int64_t terms)
{
    opc_contraction_shape *g = geometry(d);
    int64_t window = 1;
    for (int i = first_axis(&d->c); i < 3; i++) {
        g->out[i] = opc_min(g->out[i], i == 2 ? 4 : 2);
        g->pad[i] = g->pad_end[i] = 0;
        window *= opc_conv_draft(d)->transposed ? 1 : g->kernel[i];
    }
    g->batch = g->groups = 1;
    g->filters = opc_draw(d, 2, 5);
    g->channels = opc_ceil_div(terms, window) + opc_draw(d, 0, 9);
    d->c.halo = (opc_shape){1, {0}};
    store(d);
}

bool opc_conv_set_extent(opc_draft *d, opc_tile_axis axis, int64_t extent)
{
    opc_contraction_shape *g = geometry(d);
    if (axis == OPC_TILE_TAPS && extent >= OPC_DEEP_SUM) {
        opc_conv_deepen(d, extent);
        return true;
    }
    switch (axis) {
    case OPC_TILE_CHANNELS: g->channels = extent; break;
    case OPC_TILE_FILTERS: g->filters = extent; break;
    case OPC_TILE_TAPS: set_taps(d, extent); break;
    default: return false;
    }
    if (!is_depthwise(&d->c) || axis == OPC_TILE_FILTERS)
        g->groups = opc_min(g->groups, 2);
    store(d);
    return true;
}

void opc_conv_draw_channels(opc_draft *d)
{
    opc_contraction_shape *g = geometry(d);
    g->filters *= g->groups;
    g->groups = 1;
    int64_t most = OPC_PICK(d, 4, 8, 20, 40);
    g->channels = opc_draw(d, 1, most);
    store(d);
}

static void split(opc_draft *d, int64_t groups)
{
    opc_contraction_shape *g = geometry(d);
    g->filters = opc_ceil_div(g->filters * g->groups, groups);
    g->channels = opc_ceil_div(g->channels, groups);
    g->groups = groups;
}

void opc_conv_draw_groups(opc_draft *d)
{
    if (opc_one_in(d, 3))
        split(d, opc_draw(d, 2, 5));
    store(d);
}

/* Half of all cases are the same along every axis, as real layers are. */
static void draw_axes(opc_draft *d, int64_t *values, int64_t min, int64_t max)
{
    bool same = opc_one_in(d, 2);
    for (int i = 2; i >= first_axis(&d->c); i--)
        values[i] = same && i < 2 ? values[2] : opc_draw(d, min, max);
}

void opc_conv_draw_kernel(opc_draft *d)
{
    opc_contraction_shape *g = geometry(d);
    draw_axes(d, g->kernel, 1, first_axis(&d->c) > 0 && opc_one_in(d, 4) ? 7 : 3);
    if (g->kernel[1] * g->kernel[2] > 9)
        g->channels = opc_min(g->channels, 6);
    for (int i = 0; i < 3; i++)
        g->pad[i] = g->pad_end[i] = 0;
    store(d);
}

void opc_conv_draw_steps(opc_draft *d)
{
    draw_axes(d, geometry(d)->stride, 1, OPC_PICK(d, 1, 1, 2, 3));
    draw_axes(d, geometry(d)->dilation, 1, OPC_PICK(d, 1, 1, 1, 3));
    store(d);
}

void opc_conv_draw_pads(opc_draft *d)
{
    opc_contraction_shape *g = geometry(d);
    int64_t style = opc_draw(d, 0, 3);
    for (int i = first_axis(&d->c); i < 3; i++) {
        g->pad[i] = g->pad_end[i] = style ? g->kernel[i] / 2 : 0;
        if (style == 3) {
            g->pad[i] = opc_draw(d, 0, g->kernel[i] - 1);
            g->pad_end[i] = opc_draw(d, 0, g->kernel[i] - 1);
        }
    }
    store(d);
}

/* Whether the condition, in g and i, holds along some axis. */
#define ALONG_SOME_AXIS(name, condition)                            \
    static bool name(const opc_case *c)                             \
    {                                                               \
        const opc_contraction_shape *g = &opc_conv_of(c)->geometry; \
        for (int i = 0; i < 3; i++)                                 \
            if (condition)                                          \
                return true;                                        \
        return false;                                               \
    }

ALONG_SOME_AXIS(has_unequal_pads, g->pad[i] != g->pad_end[i])
ALONG_SOME_AXIS(has_wide_pad, opc_max(g->pad[i], g->pad_end[i]) >= g->kernel[i])
ALONG_SOME_AXIS(has_even_kernel, g->kernel[i] % 2 == 0)
ALONG_SOME_AXIS(has_wide_stride, g->stride[i] > g->kernel[i] && g->out[i] > 1)
ALONG_SOME_AXIS(has_dilated_groups, g->groups > 1 && g->dilation[i] > 1 && g->kernel[i] > 1)
ALONG_SOME_AXIS(has_wide_kernel, g->kernel[i] > g->in[i])
ALONG_SOME_AXIS(has_unequal_steps, i > first_axis(c) && g->stride[i] != g->stride[i - 1] &&
                                       g->dilation[i] != g->dilation[i - 1])

static void to_unequal_pads(opc_draft *d)
{
    opc_contraction_shape *g = geometry(d);
    int i = drawn_axis(d);
    g->pad[i] = opc_draw(d, 0, 2);
    g->pad_end[i] = (g->pad[i] + opc_draw(d, 1, 2)) % 3;
    g->out[i] += 2;
    store(d);
}

static void to_wide_pad(opc_draft *d)
{
    opc_contraction_shape *g = geometry(d);
    for (int i = (int)opc_max(first_axis(&d->c), drawn_axis(d) > 0); i < 3; i++) {
        g->dilation[i] = 1;
        g->pad[i] = g->pad_end[i] = g->kernel[i] + opc_draw(d, 0, 1);
        g->out[i] += g->pad[i] + 1;
    }
    store(d);
}

static void to_even_kernel(opc_draft *d)
{
    int i = drawn_axis(d);
    geometry(d)->kernel[i] = OPC_PICK(d, 2, 4);
    store(d);
}

static void to_wide_stride(opc_draft *d)
{
    int i = drawn_axis(d);
    geometry(d)->stride[i] = geometry(d)->kernel[i] + opc_draw(d, 1, 2);
    store(d);
}

static void to_dilated_groups(opc_draft *d)
{
    opc_contraction_shape *g = geometry(d);
    int i = drawn_axis(d);
    g->kernel[i] = opc_draw(d, 2, 3);
    g->dilation[i] = opc_draw(d, 2, 3);
    if (g->groups == 1)
        split(d, opc_draw(d, 2, 3));
    store(d);
}

static void to_wide_kernel(opc_draft *d)
{
    opc_contraction_shape *g = geometry(d);
    int i = drawn_axis(d);
    g->kernel[i] = 5;
    g->pad[i] = g->pad_end[i] = 2;
    g->stride[i] = g->dilation[i] = 1;
    g->out[i] = opc_draw(d, 1, 4);
    store(d);
}

static void to_unequal_steps(opc_draft *d)
{
    opc_contraction_shape *g = geometry(d);
    int i = (int)opc_draw(d, 1, 2);
    g->stride[i] = g->dilation[3 - i] = 2;
    g->stride[3 - i] = g->dilation[i] = 1;
    g->kernel[3 - i] = opc_max(g->kernel[3 - i], 2);
    store(d);
}

static void to_depthwise(opc_draft *d)
{
    opc_contraction_shape *g = geometry(d);
    g->groups = opc_draw(d, 2, 35);
    g->channels = 1;
    g->filters = OPC_PICK(d, 1, 1, 2, 3);
    store(d);
}

static bool is_odd_pointwise(const opc_case *c)
{
    const opc_contraction_shape *g = &opc_conv_of(c)->geometry;
    return g->taps == g->channels && g->channels % 2;
}

static void to_odd_pointwise(opc_draft *d)
{
    opc_contraction_shape *g = geometry(d);
    g->groups = g->kernel[2] = 1;
    set_taps(d, 2 * opc_draw(d, 0, 20) + 1);
    store(d);
}

const opc_edge_class opc_conv_geometry_classes[] = {
    {"unequal_pads", "Different padding before and after an axis", OPC_SMOKE, has_unequal_pads,
     .steer = to_unequal_pads},
    {"pad_past_kernel", "A pad of at least the kernel's size", OPC_SMOKE, has_wide_pad,
     .steer = to_wide_pad},
    {"even_kernel", "A kernel with no centre", OPC_SMOKE, has_even_kernel, .steer = to_even_kernel},
    {"stride_past_kernel", "A stride that skips inputs", OPC_SMOKE, has_wide_stride,
     .steer = to_wide_stride},
    {"kernel_past_input", "A kernel larger than the unpadded input", OPC_SMOKE, has_wide_kernel,
     .steer = to_wide_kernel},
    {"unequal_steps", "Stride and dilation that differ between axes", OPC_SMOKE, has_unequal_steps,
     .steer = to_unequal_steps},
    {"dilated_groups", "Groups with dilation", OPC_SMOKE, has_dilated_groups,
     .steer = to_dilated_groups},
    {"depthwise", "One input channel in each of several groups", OPC_SMOKE, is_depthwise,
     .steer = to_depthwise},
    {"odd_1x1", "A 1x1 kernel over an odd number of channels", OPC_SMOKE, is_odd_pointwise,
     .steer = to_odd_pointwise},
    {0},
};
