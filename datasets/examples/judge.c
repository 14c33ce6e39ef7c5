/* Judges a kernel with libopcert:  cc judge.c $(pkg-config --cflags --libs opcert) */
#include <opcert.h>
#include <stdio.h>
#include <stdlib.h>

/* The kernel under test: ReLU, from channels_last to plain. */
static void kernel(const float *src, float *dst, int channels, int pixels)
{
    for (int c = 0; c < channels; c++)
        for (int i = 0; i < pixels; i++)
            dst[c * pixels + i] = src[i * channels + c] > 0 ? src[i * channels + c] : 0;
}

static void must(opc_status status)
{
    if (status != OPC_OK) {
        fprintf(stderr, "%s\n", opc_error());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    opc_case *c;
    must(opc_case_parse("convert src=1x3x4x5 layout=nhwc dst_layout=nchw post=relu", &c));
    size_t dst_bytes = opc_packed_bytes(c, OPC_DST);
    float *dense = malloc(opc_dense_bytes(c, 0)), *src = malloc(opc_packed_bytes(c, 0));
    float *dst = malloc(dst_bytes);
    must(opc_fill(c, 0, dense));
    must(opc_pack(c, 0, dense, src));

    opc_result *result;
    must(opc_reference(c, NULL, OPC_PORTABLE, &result)); /* or a list of your own dense inputs */
    must(opc_prepare_output(result, dst, dst_bytes));
    kernel(src, dst, 3, 4 * 5);
    must(opc_judge(result, dst, dst_bytes));
    printf("pass: %s\n", opc_case_line(c));

    dst[7] += 1;
    if (opc_judge(result, dst, dst_bytes) == OPC_WRONG)
        printf("after a change: %s\n", opc_error());

    opc_result_free(result);
    opc_case_free(c);
    free(dense);
    free(src);
    free(dst);
    return EXIT_SUCCESS;
}
