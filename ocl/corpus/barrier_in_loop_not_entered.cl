// A loop that holds a barrier is never entered, and work-items lie along dimension 1.
//> output: dst f32 _ _
//> launch: compute global=1x3 local=1x3 dst
//> expect: 0 0
kernel void compute(global float *dst)
{
    float partial = 0.0f;
    int start = 0;
    for (int n = 8; n; n >>= 1) {
        while (start + n < 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            partial = 1.0f;
            start = 1;
        }
    }
    if ((int)get_global_id(1) < 2)
        dst[(int)get_global_id(1)] = partial;
}
