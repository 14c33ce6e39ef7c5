/*
 * The distinct layers of published models, at batch 1. Batch normalisation is folded into a bias,
 * as it is for inference, and a shortcut is the operand of an `add:full` step.
 */
#include <stdarg.h>
#include <stdio.h>

#include "datasets/source.h"

#define MAX_LAYERS 64

/* Once `status` is not OPC_OK, further layers are ignored. */
typedef struct {
    opc_case_visitor visit;
    void *context;
    opc_status status;
    int count;
    char seen[MAX_LAYERS][sizeof((opc_case *)0)->id];
} network;

static void layer(network *net, const char *format, ...) OPC_PRINTF(2, 3);

static void layer(network *net, const char *format, ...)
{
    char line[256];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    opc_case c;
    if (net->status != OPC_OK || (net->status = opc_case_read(line, &c)) != OPC_OK)
        return;
    for (int i = 0; i < net->count; i++)
        if (!strcmp(net->seen[i], c.id))
            return;
    if (net->count < MAX_LAYERS)
        memcpy(net->seen[net->count++], c.id, sizeof c.id);
    net->status = net->visit(net->context, &c);
}

static void conv(network *net, int size, int in, int out, int kernel, int stride, const char *post)
{
    layer(net, "conv src=1x%dx%dx%d weights=%dx%dx%dx%d stride=%d pad=%d bias=1 post=%s", in, size,
          size, out, in, kernel, kernel, stride, kernel / 2, post);
}

static void linear(network *net, int rows, int in, int out, const char *keys)
{
    layer(net, "matmul src=%dx%d weights=%dx%d transpose=weights %s", rows, in, out, in, keys);
}

static void global_pool(network *net, int channels)
{
    layer(net, "pool src=1x%dx7x7 mode=mean kernel=7", channels);
}

static void classifier(network *net, int features)
{
    linear(net, 1, features, 1000, "bias=1");
    layer(net, "softmax src=1x1000");
}

static void resnet_stem(network *net)
{
    conv(net, 224, 3, 64, 7, 2, "relu");
    layer(net, "pool src=1x64x112x112 mode=max kernel=3 stride=2 pad=1");
}

/* He et al., 2015. As in the paper, a stage's stride is in its first 1x1 convolution. */
static void resnet50(network *net)
{
    resnet_stem(net);
    for (int width = 64, in = 64, size = 56; width <= 512; in = 4 * width, width *= 2) {
        int stride = width == 64 ? 1 : 2;
        if (stride == 2) /* the first stage's projection has the shape of its expansion */
            conv(net, size, in, 4 * width, 1, stride, "none");
        conv(net, size, in, width, 1, stride, "relu");
        size /= stride;
        conv(net, size, width, width, 3, 1, "relu");
        conv(net, size, width, 4 * width, 1, 1, "add:full,relu");
        conv(net, size, 4 * width, width, 1, 1, "relu");
    }
    global_pool(net, 2048);
    classifier(net, 2048);
}

/* Sandler et al., 2018, at width 1.0. */
static void mobilenetv2(network *net)
{
    static const struct {
        int expansion, channels, blocks, stride;
    } stages[] = {{1, 16, 1, 1}, {6, 24, 2, 2},  {6, 32, 3, 2}, {6, 64, 4, 2},
                  {6, 96, 3, 1}, {6, 160, 3, 2}, {6, 320, 1, 1}};
    const char *relu6 = "clamp:0:6";
    int size = 112, in = 32;
    conv(net, 224, 3, in, 3, 2, relu6);
    for (int i = 0; i < OPC_COUNT(stages); i++)
        for (int block = 0; block < stages[i].blocks; block++) {
            int wide = in * stages[i].expansion, stride = block ? 1 : stages[i].stride;
            if (wide != in)
                conv(net, size, in, wide, 1, 1, relu6);
            layer(net,
                  "conv src=1x%dx%dx%d weights=%dx1x3x3 groups=%d stride=%d pad=1 bias=1 post=%s",
                  wide, size, size, wide, wide, stride, relu6);
            size /= stride;
            in = stages[i].channels;
            conv(net, size, wide, in, 1, 1, block ? "add:full" : "none");
        }
    conv(net, size, in, 1280, 1, 1, relu6);
    global_pool(net, 1280);
    conv(net, 1, 1280, 1000, 1, 1, "none");
    classifier(net, 1280);
}

/* Each filter's scale and the batch normalisation come after the whole-number sum. */
static void binary_conv(network *net, int size, int in, int out, int kernel, int stride,
                        const char *then)
{
    layer(net,
          "binary_conv src=1x%dx%dx%d weights=%dx%dx%dx%d stride=%d pad=%d pad_value=0 "
          "post=mul:channel,add:channel%s",
          in, size, size, out, in, kernel, kernel, stride, kernel / 2, then);
}

/* ResNet-18 as XNOR-Net binarises it (Rastegari et al., 2016): the first layer stays real. */
static void binary_resnet18(network *net)
{
    resnet_stem(net);
    for (int width = 64, size = 56; width <= 512; width *= 2, size /= 2) {
        if (width > 64) {
            binary_conv(net, 2 * size, width / 2, width, 3, 2, "");
            binary_conv(net, 2 * size, width / 2, width, 1, 2, "");
        }
        binary_conv(net, size, width, width, 3, 1, ",add:full");
    }
    global_pool(net, 512);
    classifier(net, 512);
}

/* Lin et al., 2017: the top-down path from P5 to P2, and P6, for an image of 800 x 1344. */
static void fpn(network *net)
{
    for (int h = 25, w = 42; h <= 100; h *= 2, w *= 2) {
        layer(net, "resample src=1x256x%dx%d dst=1x256x%dx%d mode=nearest post=add:full", h, w,
              2 * h, 2 * w);
        layer(net, "resample_bwd src=1x256x%dx%d dst=1x256x%dx%d mode=nearest", 2 * h, 2 * w, h, w);
    }
    layer(net, "pool src=1x256x25x42 mode=max kernel=1 stride=2");
}

/*
 * Cicek et al., 2016: the way up, for a tile of 116 x 132 x 132, by trilinear resampling. Two
 * unpadded convolutions take 4 from each size in between. The lowest level also has the pooling
 * before it, the up-convolution that the paper learns, and the cropped shortcut.
 */
static void unet3d(network *net)
{
    for (int c = 512, d = 7, s = 9; c >= 128; c /= 2, d = 2 * d - 4, s = 2 * s - 4) {
        opc_shape_string small = opc_shape_text(&(opc_shape){5, {1, c, d, s, s}});
        opc_shape_string large = opc_shape_text(&(opc_shape){5, {1, c, 2 * d, 2 * s, 2 * s}});
        layer(net, "resample src=%s dst=%s mode=linear", small.text, large.text);
        layer(net, "resample_bwd src=%s dst=%s mode=linear", large.text, small.text);
    }
    layer(net, "pool src=1x256x22x26x26 mode=max kernel=2 stride=2");
    layer(net, "deconv src=1x512x7x9x9 weights=512x512x2x2x2 stride=2 bias=1");
    layer(net, "slice src=1x256x22x26x26 dst=1x256x14x18x18 start=0,0,4,4,4");
    layer(net, "concat src=1x256x14x18x18,1x512x14x18x18");
}

/* From tokens x heads to heads x tokens, or back. */
static void swap_heads(network *net, int first, int second, int head_size)
{
    if (first > 1 && second > 1)
        layer(net, "permute src=1x%dx%dx%d order=0,2,1,3", first, second, head_size);
}

typedef struct {
    int width, heads, key_heads, hidden, vocabulary;
    const char *format, *value_format, *down_format, *output_format; /* of the weights */
    int embedding_bytes;                                             /* of a quantised row */
} decoder;

static void quantised(network *net, int rows, int in, int out, const char *format, const char *post)
{
    layer(net, "matmul src=%dx%d weights=%dx%d transpose=weights weights_type=%s post=%s", rows, in,
          out, in, format, post);
}

/* `tokens` new ones, the last of `context`. Keys and values are kept in f16. */
static void llama(network *net, const decoder *d, int tokens, int context)
{
    int size = d->width / d->heads, groups = d->key_heads;
    layer(net, "gather src=%dx%d indices=%d type=u8", d->vocabulary, d->embedding_bytes, tokens);
    layer(net, "norm src=%dx%d mode=rms affine=scale", tokens, d->width);
    quantised(net, tokens, d->width, d->width, d->format, "none");
    quantised(net, tokens, d->width, groups * size, d->format, "none");
    quantised(net, tokens, d->width, groups * size, d->value_format, "none");
    for (int i = 0; i < 2; i++) {
        swap_heads(net, tokens, i ? groups : d->heads, size);
        layer(net, "rope src=1x%dx%dx%d mode=pairs dst_type=f16", i ? groups : d->heads, tokens,
              size);
    }
    if (context > tokens)
        layer(net, "concat src=1x%dx%dx%d,1x%dx%dx%d axis=2 type=f16", groups, context - tokens,
              size, groups, tokens, size);
    layer(net,
          "attention query=1x%dx%dx%d key=1x%dx%dx%d value=1x%dx%dx%d causal=1 type=f16 "
          "dst_type=f32",
          d->heads, tokens, size, groups, context, size, groups, context, size);
    swap_heads(net, d->heads, tokens, size);
    quantised(net, tokens, d->width, d->width, d->format, "add:full");
    quantised(net, tokens, d->width, d->hidden, d->format, "swish:1");
    quantised(net, tokens, d->width, d->hidden, d->format, "mul:full");
    quantised(net, tokens, d->hidden, d->width, d->down_format, "add:full");
    if (tokens > 1)
        layer(net, "slice src=%dx%d dst=1x%d start=%d,0", tokens, d->width, d->width, tokens - 1);
    layer(net, "norm src=1x%d mode=rms affine=scale", d->width);
    quantised(net, 1, d->width, d->vocabulary, d->output_format, "none");
    layer(net, "softmax src=1x%d", d->vocabulary);
    layer(net, "reduction src=1x%d axes=1 mode=argmax", d->vocabulary);
}

/* The sizes of Llama 3 8B, mostly in q4_k, and of SmolLM2-135M, whose rows hold no such block. */
static const decoder large = {4096, 32, 8, 14336, 128256, "q4_k", "q6_k", "q6_k", "q6_k", 2304};
static const decoder small = {576, 9, 3, 1536, 49152, "q4_0", "q8_0", "q4_k", "q8_0", 612};

static void llama_prompt(network *net)
{
    llama(net, &large, 512, 512);
}

static void llama_token(network *net)
{
    llama(net, &large, 1, 2048);
}

static void llama_small(network *net)
{
    llama(net, &small, 32, 32);
    llama(net, &small, 1, 256);
}

/* Attention over `keys` positions in heads of 64, and the rest of the block. */
static void transformer_block(network *net, int tokens, int keys, int width, const char *eps)
{
    int heads = width / 64;
    layer(net, "norm src=%dx%d mode=layer affine=both eps=%s", tokens, width, eps);
    linear(net, tokens, width, width, "bias=1");
    swap_heads(net, tokens, heads, 64);
    layer(net, "attention query=1x%dx%dx64 key=1x%dx%dx64 value=1x%dx%dx64", heads, tokens, heads,
          keys, heads, keys);
    swap_heads(net, heads, tokens, 64);
    linear(net, tokens, width, width, "bias=1 post=add:full");
    linear(net, tokens, width, 4 * width, "bias=1 post=gelu_erf");
    linear(net, tokens, 4 * width, width, "bias=1 post=add:full");
}

/* Dosovitskiy et al., 2020: ViT-B/16. Attention is here both fused and in its three steps. */
static void vit(network *net)
{
    layer(net, "conv src=1x3x224x224 weights=768x3x16x16 stride=16 bias=1");
    layer(net, "permute src=1x768x196 order=0,2,1");
    layer(net, "concat src=1x1x768,1x196x768 post=add:full");
    transformer_block(net, 197, 197, 768, "1e-6");
    layer(net, "matmul src=12x197x64 weights=12x197x64 transpose=weights");
    layer(net, "softmax src=12x197x197 scale=0.125");
    layer(net, "matmul src=12x197x197 weights=12x197x64");
    layer(net, "slice src=197x768 dst=1x768");
    classifier(net, 768);
}

/* Radford et al., 2022, at the size tiny: the encoder on 30 seconds, then the 64th token. */
static void whisper(network *net)
{
    layer(net, "conv src=1x80x3000 weights=384x80x3 pad=1 bias=1 post=gelu_erf");
    layer(net, "conv src=1x384x3000 weights=384x384x3 stride=2 pad=1 bias=1 post=gelu_erf");
    layer(net, "permute src=1x384x1500 order=0,2,1 post=add:full");
    transformer_block(net, 1500, 1500, 384, "1e-5");
    linear(net, 1500, 384, 384, ""); /* keys have no bias */
    layer(net, "gather src=51865x384 indices=1 post=add:full");
    layer(net, "concat src=1x6x63x64,1x6x1x64 axis=2");
    transformer_block(net, 1, 64, 384, "1e-5");
    transformer_block(net, 1, 1500, 384, "1e-5");
    linear(net, 1, 384, 51865, "");
    layer(net, "softmax src=1x51865 log=1");
    layer(net, "reduction src=1x51865 axes=1 mode=argmax");
}

#define NETWORKS(X)                                                                         \
    X(resnet50), X(mobilenetv2), X(binary_resnet18), X(fpn), X(unet3d), X(vit), X(whisper), \
        X(llama_small), X(llama_prompt), X(llama_token)
#define NAME(builder) #builder
#define BUILDER(builder) builder

const char *const opc_networks[] = {NETWORKS(NAME), NULL};
static void (*const builders[])(network *) = {NETWORKS(BUILDER)};

opc_status opc_network_cases(const char *name, opc_case_visitor visit, void *context)
{
    char buffer[256];
    opc_text names = opc_text_over(buffer, sizeof buffer);
    for (int i = 0; i < OPC_COUNT(builders); i++) {
        if (!strcasecmp(name, opc_networks[i])) {
            network net = {.visit = visit, .context = context};
            builders[i](&net);
            return net.status;
        }
        opc_text_add(&names, i ? ", %s" : "%s", opc_networks[i]);
    }
    return opc_fail("'%s' is not a network; the networks are %s", name, buffer);
}
