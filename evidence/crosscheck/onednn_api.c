#include "evidence/crosscheck/onednn_api.h"

#include "ref/tests/support.h"

#define CALL(call) ck_assert_msg((call) == dnnl_success, "oneDNN refuses %s", #call)

#if DNNL_VERSION_MAJOR < 3
typedef const dnnl_memory_desc_t *memory_desc;
#else
typedef const_dnnl_memory_desc_t memory_desc;
#endif

/* What one primitive needs, released by execute(). */
typedef struct {
    dnnl_engine_t engine;
    dnnl_primitive_desc_t primitive;
    int count;
    dnnl_memory_desc_t descs[4];
    dnnl_exec_arg_t args[4];
} call;

static call start(void)
{
    call c = {0};
    CALL(dnnl_engine_create(&c.engine, dnnl_cpu, 0));
    return c;
}

static dnnl_format_tag_t tag_of(const peer_tensor *tensor)
{
    static const dnnl_format_tag_t tags[][OPC_MAX_RANK + 1] = {
        [OPC_PLAIN] = {[1] = dnnl_a, dnnl_ab, dnnl_abc, dnnl_abcd, dnnl_abcde, dnnl_abcdef},
        [OPC_CHANNELS_LAST] = {[3] = dnnl_nwc, dnnl_nhwc, dnnl_ndhwc},
        [OPC_C16] = {[3] = dnnl_nCw16c, dnnl_nChw16c, dnnl_nCdhw16c},
    };
    return tags[tensor->layout][tensor->shape.rank];
}

static memory_desc add_argument(call *c, int name, const peer_tensor *tensor)
{
    static const dnnl_data_type_t types[] = {dnnl_f32, dnnl_f16, dnnl_bf16,
                                             dnnl_s32, dnnl_s8,  dnnl_u8};
    dnnl_dims_t dims = {0};
    memcpy(dims, tensor->shape.dim, sizeof tensor->shape.dim);
    dnnl_memory_desc_t *stored = &c->descs[c->count];
#if DNNL_VERSION_MAJOR < 3
    CALL(dnnl_memory_desc_init_by_tag(stored, tensor->shape.rank, dims, types[tensor->type],
                                      tag_of(tensor)));
    memory_desc desc = stored;
#else
    CALL(dnnl_memory_desc_create_with_tag(stored, tensor->shape.rank, dims, types[tensor->type],
                                          tag_of(tensor)));
    memory_desc desc = *stored;
#endif
    c->args[c->count].arg = name;
    CALL(dnnl_memory_create(&c->args[c->count++].memory, desc, c->engine, tensor->data));
    return desc;
}

static void execute(call *c)
{
    dnnl_stream_t stream;
    dnnl_primitive_t primitive;
    CALL(dnnl_stream_create(&stream, c->engine, dnnl_stream_default_flags));
    CALL(dnnl_primitive_create(&primitive, c->primitive));
    CALL(dnnl_primitive_execute(primitive, stream, c->count, c->args));
    CALL(dnnl_stream_wait(stream));
    dnnl_primitive_destroy(primitive);
    dnnl_primitive_desc_destroy(c->primitive);
    dnnl_stream_destroy(stream);
    for (int i = 0; i < c->count; i++) {
        dnnl_memory_destroy(c->args[i].memory);
#if DNNL_VERSION_MAJOR >= 3
        dnnl_memory_desc_destroy(c->descs[i]);
#endif
    }
    dnnl_engine_destroy(c->engine);
}

void peer_conv(const opc_contraction_shape *g, const peer_tensor *src, const peer_tensor *weights,
               const peer_tensor *bias, const peer_tensor *dst)
{
    dnnl_dims_t stride = {0}, gaps = {0}, pad = {0}, pad_end = {0};
    for (int axes = src->shape.rank - 2, axis = 0; axis < axes; axis++) {
        stride[axis] = g->stride[3 - axes + axis];
        gaps[axis] = g->dilation[3 - axes + axis] - 1;
        pad[axis] = g->pad[3 - axes + axis];
        pad_end[axis] = g->pad_end[3 - axes + axis];
    }
    call c = start();
    memory_desc s = add_argument(&c, DNNL_ARG_SRC, src);
    memory_desc w = add_argument(&c, DNNL_ARG_WEIGHTS, weights);
    memory_desc b = bias ? add_argument(&c, DNNL_ARG_BIAS, bias) : NULL;
    memory_desc d = add_argument(&c, DNNL_ARG_DST, dst);
#if DNNL_VERSION_MAJOR < 3
    dnnl_convolution_desc_t desc;
    CALL(dnnl_dilated_convolution_forward_desc_init(&desc, dnnl_forward_inference,
                                                    dnnl_convolution_direct, s, w, b, d, stride,
                                                    gaps, pad, pad_end));
    CALL(dnnl_primitive_desc_create(&c.primitive, &desc, NULL, c.engine, NULL));
#else
    CALL(dnnl_convolution_forward_primitive_desc_create(
        &c.primitive, c.engine, dnnl_forward_inference, dnnl_convolution_direct, s, w, b, d, stride,
        gaps, pad, pad_end, NULL));
#endif
    execute(&c);
}

void peer_resample(bool linear, bool backward, const peer_tensor *src, const peer_tensor *dst)
{
    dnnl_alg_kind_t mode = linear ? dnnl_resampling_linear : dnnl_resampling_nearest;
    call c = start();
    memory_desc s = add_argument(&c, backward ? DNNL_ARG_DIFF_DST : DNNL_ARG_SRC, src);
    memory_desc d = add_argument(&c, backward ? DNNL_ARG_DIFF_SRC : DNNL_ARG_DST, dst);
    memory_desc from = backward ? d : s, to = backward ? s : d;
    dnnl_primitive_desc_t forward;
#if DNNL_VERSION_MAJOR < 3
    dnnl_resampling_desc_t desc;
    CALL(dnnl_resampling_forward_desc_init(&desc, dnnl_forward_training, mode, NULL, from, to));
    CALL(dnnl_primitive_desc_create(&forward, &desc, NULL, c.engine, NULL));
    if (backward) {
        CALL(dnnl_resampling_backward_desc_init(&desc, mode, NULL, from, to));
        CALL(dnnl_primitive_desc_create(&c.primitive, &desc, NULL, c.engine, forward));
    }
#else
    CALL(dnnl_resampling_forward_primitive_desc_create(&forward, c.engine, dnnl_forward_training,
                                                       mode, NULL, from, to, NULL));
    if (backward)
        CALL(dnnl_resampling_backward_primitive_desc_create(&c.primitive, c.engine, mode, NULL,
                                                            from, to, forward, NULL));
#endif
    if (backward)
        dnnl_primitive_desc_destroy(forward);
    else
        c.primitive = forward;
    execute(&c);
}

void peer_binary(dnnl_alg_kind_t algorithm, const peer_tensor *src0, const peer_tensor *src1,
                 const peer_tensor *dst)
{
    call c = start();
    memory_desc a = add_argument(&c, DNNL_ARG_SRC_0, src0);
    memory_desc b = add_argument(&c, DNNL_ARG_SRC_1, src1);
    memory_desc d = add_argument(&c, DNNL_ARG_DST, dst);
#if DNNL_VERSION_MAJOR < 3
    dnnl_binary_desc_t desc;
    CALL(dnnl_binary_desc_init(&desc, algorithm, a, b, d));
    CALL(dnnl_primitive_desc_create(&c.primitive, &desc, NULL, c.engine, NULL));
#else
    CALL(dnnl_binary_primitive_desc_create(&c.primitive, c.engine, algorithm, a, b, d, NULL));
#endif
    execute(&c);
}
