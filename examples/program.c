/*
 * A C program as a device. It needs no library, and speaks the protocol of docs/programs.md.
 *
 *     cc -O2 program.c -o program && opcert run --program ./program
 */
#include <stdio.h>
#include <stdlib.h>

/* The kernel under test: dst = src times the transpose of weights. */
static void kernel(const float *src, const float *weights, float *dst, long m, long n, long k)
{
    for (long i = 0; i < m; i++)
        for (long j = 0; j < n; j++) {
            float sum = 0;
            for (long l = 0; l < k; l++)
                sum += src[i * k + l] * weights[j * k + l];
            dst[i * n + j] = sum;
        }
}

int main(void)
{
    puts("opcert 1\nname plain C\nexample matmul src=4x16 weights=8x16 transpose=weights\nready");
    char line[32768];
    long m = 0, n = 0, k = 0;
    size_t src = 0, weights = 0, dst = 0, bytes;
    while (!fflush(stdout) && fgets(line, sizeof line, stdin)) {
        /* NOLINTBEGIN(cert-err34-c): a line matches one of these, or is not needed */
        sscanf(line, "tensor src f32 %ldx%ld %zu", &m, &k, &src);
        sscanf(line, "tensor weights f32 %ldx%*d %zu", &n, &weights);
        sscanf(line, "tensor dst f32 %*s %zu", &dst);
        if (sscanf(line, "run %zu", &bytes) != 1)
            continue;
        /* NOLINTEND(cert-err34-c) */
        float *block = malloc(bytes);
        if (!block || !fread(block, bytes, 1, stdin))
            abort();
        kernel(block + src / 4, block + weights / 4, block + dst / 4, m, n, k);
        printf("done %zu\n", bytes);
        fwrite(block, bytes, 1, stdout);
        free(block);
    }
    return 0;
}
