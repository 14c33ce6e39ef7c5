/*
 * Draws cases for a kernel, runs it between guards, and shrinks its failure.
 *
 *     cc search.c $(pkg-config --cflags --libs opcert) -o search && ./search
 */
#include <opcert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The kernel under test. It is meant for any even length, but works on four elements at a time. */
static void kernel(const float *src, float *dst, size_t length)
{
    for (size_t i = 0; i < (length + 3) / 4 * 4; i++)
        dst[i] = 2 * src[i];
}

static void must(opc_status status)
{
    if (status != OPC_OK) {
        fprintf(stderr, "%s\n", opc_error());
        abort();
    }
}

static int is_even(void *context, const opc_case *c)
{
    (void)context;
    return opc_dense_bytes(c, 0) / 4 % 2 == 0;
}

/* Prints why, if the context is a stream. */
static int fails(void *stream, const opc_case *c)
{
    opc_buffers *b;
    must(opc_buffers_new(c, NULL, OPC_PORTABLE, &b));
    kernel(opc_buffers_tensor(b, 0), opc_buffers_tensor(b, OPC_DST), opc_dense_bytes(c, 0) / 4);
    int wrong = opc_buffers_judge(b) == OPC_WRONG;
    if (wrong && stream)
        fprintf(stream, "%s\n%s\n", opc_case_line(c), opc_error());
    opc_buffers_free(b);
    return wrong;
}

/* Keeps the first case that fails, and ends the drawing there. */
static int visit(void *failing, const opc_case *c)
{
    if (!fails(NULL, c))
        return 1;
    must(opc_case_parse(opc_case_line(c), failing));
    return -1;
}

int main(void)
{
    opc_domain *domain;
    opc_case *failing = NULL, *least = NULL;
    must(opc_domain_new("convert src=64 post=scale:2", NULL, is_even, NULL, &domain));
    must(opc_domain_draw(domain, 200, 1, visit, &failing));
    if (failing)
        must(opc_domain_shrink(domain, failing, fails, NULL, &least));
    int found = least && fails(stdout, least) &&
                !strcmp(opc_case_line(least), "convert src=2 post=scale:2");
    opc_case_free(least);
    opc_case_free(failing);
    opc_domain_free(domain);
    return found ? EXIT_SUCCESS : EXIT_FAILURE;
}
