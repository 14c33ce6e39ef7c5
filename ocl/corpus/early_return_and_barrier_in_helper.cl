// One work-item returns early, and the other calls a helper whose barrier it does not reach.
//> output: dst f32 _
//> launch: compute global=2 local=2 dst int=0
//> expect: 0
__attribute__((noinline)) void helper_1(int zero)
{
    if (zero)
        barrier(CLK_LOCAL_MEM_FENCE);
}
kernel void compute(global float *dst, int zero)
{
    if ((int)get_global_id(0))
        return;
    helper_1(zero);
    dst[0] = 0.0f;
}
