#include "evidence/bench/onednn.h"

#include <error.h>
#include <oneapi/dnnl/dnnl.h>
#include <stdio.h>
#include <stdlib.h>

#include "ref/ops/conv/conv.h"
#include "ref/ops/matmul/matmul.h"

#define MUST(call) ((call) == dnnl_success ? (void)0 : error(EXIT_FAILURE, 0, "%s failed", #call))

enum { SRC, WEIGHTS, BIAS, DST, TENSORS };

struct onednn_op {
    dnnl_engine_t engine;
    dnnl_stream_t stream;
    dnnl_primitive_t primitive;
    dnnl_exec_arg_t args[TENSORS];
};

static dnnl_primitive_attr_t attributes_of(const opc_case *c)
{
    dnnl_post_ops_t steps;
    MUST(dnnl_post_ops_create(&steps));
    for (int i = 0; i < c->post.count; i++) {
        bool relu = opc_post_is(&c->post.step[i], "relu");
#if DNNL_VERSION_MAJOR < 3
        MUST(relu ? dnnl_post_ops_append_eltwise(steps, 1, dnnl_eltwise_relu, 0, 0)
                  : dnnl_post_ops_append_sum(steps, 1));
#else
        MUST(relu ? dnnl_post_ops_append_eltwise(steps, dnnl_eltwise_relu, 0, 0)
                  : dnnl_post_ops_append_sum(steps, 1, 0, dnnl_data_type_undef));
#endif
    }
    dnnl_primitive_attr_t attributes;
    MUST(dnnl_primitive_attr_create(&attributes));
    MUST(dnnl_primitive_attr_set_post_ops(attributes, steps));
    dnnl_post_ops_destroy(steps);
    return attributes;
}

/* A tensor's shape as oneDNN has it. There is always a bias. */
static opc_shape shape_of(const opc_case *c, int tensor)
{
    if (c->op == &opc_matmul_op) {
        const opc_matmul_params *p = opc_matmul_of(c);
        int64_t rows[] = {p->m, p->k, 1, p->m};
        return (opc_shape){2, {rows[tensor], tensor == SRC ? p->k : p->n}};
    }
    if (tensor == BIAS)
        return (opc_shape){1, {c->dst.shape.dim[1]}};
    opc_shape shape = tensor == DST ? c->dst.shape : c->input[tensor].shape;
    if (tensor == WEIGHTS) {
        shape.dim[0] = c->dst.shape.dim[1];
        shape.dim[1] = c->input[SRC].shape.dim[1];
    }
    return shape;
}

static dnnl_memory_desc_t describe_tensor(const opc_case *c, int tensor)
{
    static const dnnl_data_type_t types[] = {dnnl_f32, dnnl_f16, dnnl_bf16,
                                             dnnl_s32, dnnl_s8,  dnnl_u8};
    const opc_type own[] = {c->type, c->integer ? OPC_S8 : c->type, c->integer ? OPC_S32 : OPC_F32,
                            c->dst_type};
    opc_shape shape = shape_of(c, tensor);
    dnnl_dims_t dims = {0};
    memcpy(dims, shape.dim, sizeof shape.dim);
    dnnl_memory_desc_t description;
#if DNNL_VERSION_MAJOR < 3
    MUST(dnnl_memory_desc_init_by_tag(&description, shape.rank, dims, types[own[tensor]],
                                      dnnl_format_tag_any));
#else
    MUST(dnnl_memory_desc_create_with_tag(&description, shape.rank, dims, types[own[tensor]],
                                          dnnl_format_tag_any));
#endif
    return description;
}

static dnnl_primitive_desc_t describe(const opc_case *c, dnnl_engine_t engine)
{
    dnnl_memory_desc_t t[TENSORS];
    for (int i = 0; i < TENSORS; i++)
        t[i] = describe_tensor(c, i);
    bool matmul = c->op == &opc_matmul_op, conv = c->op == &opc_conv_op;
    opc_contraction_shape g = matmul ? (opc_contraction_shape){0} : opc_conv_of(c)->geometry;
    dnnl_dims_t stride = {g.stride[1], g.stride[2]}, pad = {g.pad[1], g.pad[2]};
    dnnl_dims_t pad_end = {g.pad_end[1], g.pad_end[2]};
    dnnl_alg_kind_t algorithm = conv ? dnnl_convolution_direct : dnnl_deconvolution_direct;
    dnnl_primitive_attr_t attributes = attributes_of(c);
    dnnl_primitive_desc_t description;
#if DNNL_VERSION_MAJOR < 3
    union {
        dnnl_convolution_desc_t window;
        dnnl_matmul_desc_t matmul;
    } op;
    if (matmul)
        MUST(dnnl_matmul_desc_init(&op.matmul, &t[SRC], &t[WEIGHTS], &t[BIAS], &t[DST]));
    else
        MUST((conv ? dnnl_convolution_forward_desc_init : dnnl_deconvolution_forward_desc_init)(
            &op.window, dnnl_forward_inference, algorithm, &t[SRC], &t[WEIGHTS], &t[BIAS], &t[DST],
            stride, pad, pad_end));
    MUST(dnnl_primitive_desc_create(&description, &op, attributes, engine, NULL));
#else
    if (matmul)
        MUST(dnnl_matmul_primitive_desc_create(&description, engine, t[SRC], t[WEIGHTS], t[BIAS],
                                               t[DST], attributes));
    else
        MUST((conv ? dnnl_convolution_forward_primitive_desc_create
                   : dnnl_deconvolution_forward_primitive_desc_create)(
            &description, engine, dnnl_forward_inference, algorithm, t[SRC], t[WEIGHTS], t[BIAS],
            t[DST], stride, NULL, pad, pad_end, attributes));
    for (int i = 0; i < TENSORS; i++)
        dnnl_memory_desc_destroy(t[i]);
#endif
    dnnl_primitive_attr_destroy(attributes);
    return description;
}

onednn_op *onednn_new(const opc_case *c)
{
    static const int args[] = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_BIAS, DNNL_ARG_DST};
    onednn_op *op = malloc(sizeof *op);
    if (!op)
        abort();
    MUST(dnnl_engine_create(&op->engine, dnnl_cpu, 0));
    MUST(dnnl_stream_create(&op->stream, op->engine, dnnl_stream_default_flags));
    dnnl_primitive_desc_t description = describe(c, op->engine);
    MUST(dnnl_primitive_create(&op->primitive, description));
    for (int i = 0; i < TENSORS; i++) {
        __auto_type layout =
            dnnl_primitive_desc_query_md(description, dnnl_query_exec_arg_md, args[i]);
        void *data;
        op->args[i].arg = args[i];
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        MUST(dnnl_memory_create(&op->args[i].memory, layout, op->engine, DNNL_MEMORY_ALLOCATE));
        MUST(dnnl_memory_get_data_handle(op->args[i].memory, &data));
        /* An ordinary number in every type: the values do not change the time. */
        memset(data, 0x3c, dnnl_memory_desc_get_size(layout));
    }
    dnnl_primitive_desc_destroy(description);
    return op;
}

void onednn_run(void *op)
{
    onednn_op *c = op;
    MUST(dnnl_primitive_execute(c->primitive, c->stream, TENSORS, c->args));
    MUST(dnnl_stream_wait(c->stream));
}

void onednn_free(onednn_op *op)
{
    for (int i = 0; i < TENSORS; i++)
        dnnl_memory_destroy(op->args[i].memory);
    dnnl_primitive_destroy(op->primitive);
    dnnl_stream_destroy(op->stream);
    dnnl_engine_destroy(op->engine);
    free(op);
}

const char *onednn_version(void)
{
    static char text[40];
    snprintf(text, sizeof text, "%d.%d.%d", dnnl_version()->major, dnnl_version()->minor,
             dnnl_version()->patch);
    return text;
}
