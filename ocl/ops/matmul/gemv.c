#include "ocl/ops/matmul/launch.h"
#include "ocl/planner/team.h"

#define TILE_COLUMNS 8
#define GROUP_SIZE 32

/* A block is its codes and its scales, in either order. */
typedef struct {
    int first, bytes;
} block_part;

enum { CODES, SCALES };

static const block_part parts[OPC_BLOCK_FORMATS][2] = {
    [OPC_Q4_0] = {{2, 16}, {0, 2}},    [OPC_Q8_0] = {{2, 32}, {0, 2}},
    [OPC_Q4_K] = {{16, 128}, {0, 16}}, [OPC_Q6_K] = {{0, 192}, {192, 18}},
    [OPC_MXFP4] = {{1, 16}, {0, 1}},
};

static bool takes(const opc_case *c)
{
    return c->input[OPC_MATMUL_WEIGHTS].format && opc_matmul_of(c)->m <= 8;
}

/* With precision=q8, a first launch quantises the source into two buffers. */
static void plan_quantising(opc_planner *planner)
{
    const opc_case *c = planner->c;
    bool quantises = c->precision == OPC_PRECISION_Q8;
    bool native = quantises && planner->limits->capabilities & OPC_HAS_INTEGER_DOT;
    int64_t strips = quantises ? opc_elements(&c->input[OPC_MATMUL_SRC].shape) / OPC_Q8_VALUES : 0;
    opc_plan_buffer(planner, (opc_buffer){"src_codes", OPC_S32, strips * OPC_Q8_VALUES / 4,
                                          .access = OPC_SCRATCH});
    opc_plan_buffer(planner, (opc_buffer){"src_steps", OPC_F16, strips, .access = OPC_SCRATCH});
    opc_plan_arg(planner, "SRC_STRIPS", strips);
    opc_plan_arg(planner, "QUANTISES", quantises);
    opc_plan_define(planner, "INTEGER_DOT", native);
    if (native)
        opc_plan_require(planner->plan, OPC_HAS_INTEGER_DOT);
    if (quantises)
        opc_plan_launch_items(planner, "matmul_quantise", strips);
}

static void plan_gemv(opc_planner *planner, const opc_tensor *weights, bool from_image)
{
    const opc_block_format *format = weights->format;
    opc_plan_matmul(planner, weights);
    opc_plan_matmul_vectors(planner);
    plan_quantising(planner);
    opc_plan_define(planner, "FROM_IMAGE", from_image);
    opc_plan_define(planner, "TILE_COLUMNS", TILE_COLUMNS);
    opc_plan_arg(planner, "CODES_START", parts[format->kind][CODES].first);
    opc_plan_arg(planner, "CODES_BYTES", parts[format->kind][CODES].bytes);
    opc_plan_arg(planner, "SCALES_START", parts[format->kind][SCALES].first);
    opc_plan_arg(planner, "SCALES_BYTES", parts[format->kind][SCALES].bytes);
    size_t items = (size_t)opc_plan_teams(planner, GROUP_SIZE, true);
    opc_plan_source(planner, "matmul_strips.cl");
    opc_plan_source(planner, "matmul_gemv.cl");
    opc_matmul_sizes s = opc_matmul_sizes_of(planner->c);
    int64_t groups = s.matrices * s.rows * opc_ceil_div(s.columns, TILE_COLUMNS);
    opc_plan_launch(planner, (opc_nd_range){"matmul_gemv", 1, {(size_t)groups * items}, {items}});
}

static void plan_input_as(opc_planner *planner, int input, opc_argument how)
{
    opc_plan_buffer_as(planner,
                       input < 0 ? (opc_buffer){.name = "unused"}
                                 : opc_input_buffer(planner->plan->c, input, false),
                       how);
}

static void plan_from_buffers(opc_planner *planner)
{
    const opc_argument with_offset = {OPC_ARG_START, .bytes = sizeof(uint64_t)};
    opc_plan_require(planner->plan, OPC_HAS_LONG);
    plan_input_as(planner, OPC_MATMUL_SRC, with_offset);
    plan_input_as(planner, opc_matmul_bias(planner->c), with_offset);
    plan_input_as(planner, OPC_MATMUL_WEIGHTS, with_offset);
    plan_gemv(planner, &planner->c->input[OPC_MATMUL_WEIGHTS], false);
}

/* One part of every block, with nothing between. */
static void fill_part(const opc_plan *plan, const opc_buffer *buffer, const opc_inputs *inputs,
                      void *data)
{
    const opc_block_format *format = plan->c->input[OPC_MATMUL_WEIGHTS].format;
    block_part part = parts[format->kind][buffer->detail];
    const char *from = (const char *)inputs->data[OPC_MATMUL_WEIGHTS] + part.first;
    for (size_t done = 0; done < opc_buffer_bytes(buffer); done += (size_t)part.bytes) {
        memcpy((char *)data + done, from, (size_t)part.bytes);
        from += format->bytes;
    }
}

static void plan_from_image(opc_planner *planner)
{
    const opc_argument sub_buffer = {.kind = OPC_ARG_SUB_BUFFER};
    opc_tensor blocks = planner->c->input[OPC_MATMUL_WEIGHTS];
    blocks.shape.dim[blocks.shape.rank - 1] /= blocks.format->bytes;
    blocks.halo[blocks.shape.rank - 1] = 0;
    int64_t count = opc_elements(&blocks.shape);
    const block_part *part = parts[blocks.format->kind];
    plan_input_as(planner, OPC_MATMUL_SRC, sub_buffer);
    plan_input_as(planner, opc_matmul_bias(planner->c), sub_buffer);
    opc_plan_buffer_as(
        planner,
        (opc_buffer){"scales", OPC_U8, count * part[SCALES].bytes, fill_part, .detail = SCALES},
        sub_buffer);
    opc_plan_buffer_as(
        planner,
        (opc_buffer){"codes", OPC_S32, count * part[CODES].bytes / 4, fill_part, .detail = CODES},
        (opc_argument){OPC_ARG_IMAGE_BUFFER, .channels = 4});
    plan_gemv(planner, &blocks, true);
}

#define CASES "block weights, with M up to 8"
#define EXAMPLE "matmul src=2x96 weights=11x96 transpose=weights bias=1 weights_type=q4_0"

static const opc_tile tiles[] = {{OPC_TILE_WIDTH, 8}, {0}};

const opc_variant opc_matmul_gemv = {
    .name = "gemv",
    .cases = CASES,
    .example = EXAMPLE,
    .takes = takes,
    .tiles = tiles,
    .plan = plan_from_buffers,
};

const opc_variant opc_matmul_gemv_image = {
    .name = "gemv_image",
    .cases = CASES,
    .example = EXAMPLE,
    .takes = takes,
    .tiles = tiles,
    .plan = plan_from_image,
    .needs = OPC_HAS_IMAGES,
};
