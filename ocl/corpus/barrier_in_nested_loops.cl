// A barrier lies in three nested loops, which all work-items take alike.
//> output: dst f32 _
//> input: src f32 1
//> input: weights f32 1
//> launch: compute global=1x2 local=1x2 src weights dst
//> expect: 1
kernel void compute(global const float *src, global const float *weights, global float *dst)
{
    int job = (int)get_global_id(1);
    float partial = 0.0f;
    int start = 0;
    for (int n = 8; n > 0; n >>= 1) {
        while (start + n - 1 < 1) {
            for (uint n_2 = (uint)start; n_2 < (uint)(start + n); n_2++) {
                int k = (int)n_2;
                float x = src[k];
                barrier(CLK_LOCAL_MEM_FENCE);
                float w = weights[k];
                partial += x * w;
            }
            start += n;
        }
    }
    float sum = partial;
    if (job < 1)
        dst[0] = sum;
}
