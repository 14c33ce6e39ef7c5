#include "ocl/ops/matmul/launch.h"

#define BATCH_AXES (OPC_MAX_RANK - 2)

opc_matmul_sizes opc_matmul_sizes_of(const opc_case *c)
{
    const opc_matmul_params *p = opc_matmul_of(c);
    int64_t matrices = opc_matrices_in(&c->dst.shape);
    if (opc_matrices_in(&p->weights) == 1 && !(p->transpose & OPC_TRANSPOSE_SRC))
        return (opc_matmul_sizes){1, matrices * p->m, p->n};
    return (opc_matmul_sizes){matrices, p->m, p->n};
}

/* The fields that matmul_operands.cl names. A batch axis that is broadcast has a pitch of 0. */
static void plan_operand(opc_planner *planner, const char *name, const opc_tensor *tensor,
                         bool terms_last)
{
    int64_t *field = opc_plan_array(planner, name, 3 + BATCH_AXES);
    int last = tensor->shape.rank - 1;
    int64_t pitch = tensor->shape.dim[last] + 2 * tensor->halo[last];
    field[0] = tensor->halo[last];
    field[1] = terms_last ? pitch : 1;
    field[2] = terms_last ? 1 : pitch;
    for (int axis = last - 2, i = 3; axis >= 0; axis--, i++) {
        pitch *= tensor->shape.dim[axis + 1];
        field[i] = tensor->shape.dim[axis] > 1 ? pitch : 0;
    }
}

void opc_plan_matmul(opc_planner *planner, const opc_tensor *weights)
{
    static const char *const formats[] = {"none", "q4_0", "q8_0", "q4_k", "q6_k", "mxfp4", NULL};
    const opc_case *c = planner->c;
    const opc_matmul_params *p = opc_matmul_of(c);
    const opc_block_format *format = weights->format;
    opc_matmul_sizes sizes = opc_matmul_sizes_of(c);
    opc_plan_arg(planner, "MATRICES", sizes.matrices);
    opc_plan_arg(planner, "ROWS", sizes.rows);
    opc_plan_arg(planner, "COLUMNS", sizes.columns);
    opc_plan_arg(planner, "TERMS", p->k);
    int64_t *batch = opc_plan_array(planner, "BATCH", BATCH_AXES);
    for (int i = 0, axis = c->dst.shape.rank - 3; i < BATCH_AXES; i++, axis--)
        batch[i] = axis >= 0 && sizes.matrices > 1 ? c->dst.shape.dim[axis] : 1;
    plan_operand(planner, "SRC", &c->input[OPC_MATMUL_SRC], !(p->transpose & OPC_TRANSPOSE_SRC));
    plan_operand(planner, "WEIGHTS", weights, p->transpose & OPC_TRANSPOSE_WEIGHTS);
    opc_plan_arg(planner, "WEIGHTS_TYPE", weights->type);
    opc_plan_names(planner, "FORMAT", formats);
    opc_plan_arg(planner, "FORMAT", format ? 1 + format->kind : 0);
    opc_plan_arg(planner, "HAS_BIAS", p->bias);
    opc_plan_arg(planner, "SRC_ZERO", p->src_zero);
    opc_plan_source(planner, "matmul_operands.cl");
    opc_plan_source(planner, "matmul_blocks.cl");
}

void opc_plan_matmul_inputs(opc_planner *planner)
{
    opc_plan_input(planner, OPC_MATMUL_SRC);
    opc_plan_input(planner, OPC_MATMUL_WEIGHTS);
    opc_plan_input(planner, opc_matmul_bias(planner->c));
    opc_plan_matmul(planner, &planner->c->input[OPC_MATMUL_WEIGHTS]);
}

static bool has_aligned_rows(const opc_tensor *tensor)
{
    int last = tensor->shape.rank - 1;
    return tensor->format || (tensor->shape.dim[last] % 4 == 0 && tensor->halo[last] % 4 == 0);
}

void opc_plan_matmul_vectors(opc_planner *planner)
{
    const opc_case *c = planner->c;
    opc_plan_define(planner, "WIDTH", 4);
    opc_plan_define(planner, "ALIGNED",
                    planner->build != OPC_GENERIC && has_aligned_rows(&c->dst) &&
                        has_aligned_rows(&c->input[OPC_MATMUL_SRC]) &&
                        has_aligned_rows(&c->input[OPC_MATMUL_WEIGHTS]));
}

static void plan_direct(opc_planner *planner)
{
    opc_plan_matmul_inputs(planner);
    opc_plan_source(planner, "matmul_direct.cl");
    opc_plan_launch_items(planner, "matmul_direct", opc_elements(&planner->c->dst.shape));
}

static const opc_variant direct = {
    .name = "direct",
    .cases = "every case",
    .example = "matmul src=2x5x7 weights=7x6 bias=1",
    .takes = opc_takes_all,
    .tiles = opc_no_tiles,
    .plan = plan_direct,
};

const opc_variant *const opc_matmul_variants[] = {
    &direct, &opc_matmul_tiled, &opc_matmul_gemv, &opc_matmul_gemv_image, &opc_matmul_tiled_half,
    NULL};
