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

/* He et al., 2015. As in the paper, a stage's stride is in its first 1x1 convolution. */
static void resnet50(network *net)
{
    conv(net, 224, 3, 64, 7, 2, "relu");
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
    conv(net, 1, 1280, 1000, 1, 1, "none");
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
    conv(net, 224, 3, 64, 7, 2, "relu");
    for (int width = 64, size = 56; width <= 512; width *= 2, size /= 2) {
        if (width > 64) {
            binary_conv(net, 2 * size, width / 2, width, 3, 2, "");
            binary_conv(net, 2 * size, width / 2, width, 1, 2, "");
        }
        binary_conv(net, size, width, width, 3, 1, ",add:full");
    }
}

/* Lin et al., 2017: the top-down path from P5 to P2, for an image of 800 x 1344. */
static void fpn(network *net)
{
    for (int h = 25, w = 42; h <= 100; h *= 2, w *= 2) {
        layer(net, "resample src=1x256x%dx%d dst=1x256x%dx%d mode=nearest post=add:full", h, w,
              2 * h, 2 * w);
        layer(net, "resample_bwd src=1x256x%dx%d dst=1x256x%dx%d mode=nearest", 2 * h, 2 * w, h, w);
    }
}

/*
 * Cicek et al., 2016: the way up, for a tile of 116 x 132 x 132, with trilinear resampling where
 * the paper learns an up-convolution. Two unpadded convolutions take 4 from each size in between.
 */
static void unet3d(network *net)
{
    for (int c = 512, d = 7, s = 9; c >= 128; c /= 2, d = 2 * d - 4, s = 2 * s - 4) {
        opc_shape_string small = opc_shape_text(&(opc_shape){5, {1, c, d, s, s}});
        opc_shape_string large = opc_shape_text(&(opc_shape){5, {1, c, 2 * d, 2 * s, 2 * s}});
        layer(net, "resample src=%s dst=%s mode=linear", small.text, large.text);
        layer(net, "resample_bwd src=%s dst=%s mode=linear", large.text, small.text);
    }
}

const char *const opc_networks[] = {"resnet50", "mobilenetv2", "binary_resnet18",
                                    "fpn",      "unet3d",      NULL};
static void (*const builders[])(network *) = {resnet50, mobilenetv2, binary_resnet18, fpn, unet3d};

opc_status opc_network_cases(const char *name, opc_case_visitor visit, void *context)
{
    char buffer[128];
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
