// A value is loaded after a helper's barrier, and lives across the kernel's own.
//> output: dst f32 _
//> scratch: scratch s32 _
//> launch: compute global=1 local=1 scratch dst
//> expect: 0
__attribute__((noinline)) void helper_2(void)
{
    barrier(CLK_GLOBAL_MEM_FENCE);
}
kernel void compute(global int *scratch, global float *dst)
{
    scratch[0] = 0;
    helper_2();
    float total = (float)scratch[0];
    barrier(CLK_GLOBAL_MEM_FENCE);
    dst[0] = total;
}
