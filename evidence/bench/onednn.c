#include "evidence/bench/onednn.h"

#include <error.h>
#include <oneapi/dnnl/dnnl.h>
#include <stdio.h>
#include <stdlib.h>

#include "ref/ops/conv/conv.h"

#define MUST(call) ((call) == dnnl_success ? (void)0 : error(EXIT_FAILURE, 0, "%s failed", #call))

enum { SRC, WEIGHTS, BIAS, DST, TENSORS };

struct onednn_conv {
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

static dnnl_primitive_desc_t describe(const opc_case *c, dnnl_engine_t engine)
{
    static const dnnl_data_type_t types[] = {dnnl_f32, dnnl_f16, dnnl_bf16,
                                             dnnl_s32, dnnl_s8,  dnnl_u8};
    const opc_contraction_shape *g = &opc_conv_of(c)->geometry;
    dnnl_memory_desc_t tensors[TENSORS];
    for (int i = 0; i < TENSORS; i++) {
        const opc_tensor *t = i == DST ? &c->dst : &c->input[i];
        dnnl_dims_t dims = {0};
        memcpy(dims, t->shape.dim, sizeof t->shape.dim);
#if DNNL_VERSION_MAJOR < 3
        MUST(dnnl_memory_desc_init_by_tag(&tensors[i], t->shape.rank, dims, types[t->type],
                                          dnnl_format_tag_any));
#else
        MUST(dnnl_memory_desc_create_with_tag(&tensors[i], t->shape.rank, dims, types[t->type],
                                              dnnl_format_tag_any));
#endif
    }
    dnnl_dims_t stride = {g->stride[1], g->stride[2]}, pad = {g->pad[1], g->pad[2]};
    dnnl_dims_t pad_end = {g->pad_end[1], g->pad_end[2]};
    dnnl_primitive_attr_t attributes = attributes_of(c);
    dnnl_primitive_desc_t description;
#if DNNL_VERSION_MAJOR < 3
    dnnl_convolution_desc_t conv;
    MUST(dnnl_convolution_forward_desc_init(&conv, dnnl_forward_inference, dnnl_convolution_direct,
                                            &tensors[SRC], &tensors[WEIGHTS], &tensors[BIAS],
                                            &tensors[DST], stride, pad, pad_end));
    MUST(dnnl_primitive_desc_create(&description, &conv, attributes, engine, NULL));
#else
    MUST(dnnl_convolution_forward_primitive_desc_create(
        &description, engine, dnnl_forward_inference, dnnl_convolution_direct, tensors[SRC],
        tensors[WEIGHTS], tensors[BIAS], tensors[DST], stride, NULL, pad, pad_end, attributes));
    for (int i = 0; i < TENSORS; i++)
        dnnl_memory_desc_destroy(tensors[i]);
#endif
    dnnl_primitive_attr_destroy(attributes);
    return description;
}

onednn_conv *onednn_conv_new(const opc_case *c)
{
    static const int args[] = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_BIAS, DNNL_ARG_DST};
    onednn_conv *conv = malloc(sizeof *conv);
    if (!conv)
        abort();
    MUST(dnnl_engine_create(&conv->engine, dnnl_cpu, 0));
    MUST(dnnl_stream_create(&conv->stream, conv->engine, dnnl_stream_default_flags));
    dnnl_primitive_desc_t description = describe(c, conv->engine);
    MUST(dnnl_primitive_create(&conv->primitive, description));
    for (int i = 0; i < TENSORS; i++) {
        __auto_type layout =
            dnnl_primitive_desc_query_md(description, dnnl_query_exec_arg_md, args[i]);
        void *data;
        conv->args[i].arg = args[i];
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        MUST(dnnl_memory_create(&conv->args[i].memory, layout, conv->engine, DNNL_MEMORY_ALLOCATE));
        MUST(dnnl_memory_get_data_handle(conv->args[i].memory, &data));
        /* An ordinary number in every type: the values do not change the time. */
        memset(data, 0x3c, dnnl_memory_desc_get_size(layout));
    }
    dnnl_primitive_desc_destroy(description);
    return conv;
}

void onednn_conv_run(void *conv)
{
    onednn_conv *c = conv;
    MUST(dnnl_primitive_execute(c->primitive, c->stream, TENSORS, c->args));
    MUST(dnnl_stream_wait(c->stream));
}

void onednn_conv_free(onednn_conv *conv)
{
    for (int i = 0; i < TENSORS; i++)
        dnnl_memory_destroy(conv->args[i].memory);
    dnnl_primitive_destroy(conv->primitive);
    dnnl_stream_destroy(conv->stream);
    dnnl_engine_destroy(conv->engine);
    free(conv);
}

const char *onednn_version(void)
{
    static char text[40];
    snprintf(text, sizeof text, "%d.%d.%d", dnnl_version()->major, dnnl_version()->minor,
             dnnl_version()->patch);
    return text;
}
