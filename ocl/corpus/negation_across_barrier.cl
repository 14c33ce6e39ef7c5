// A negated float lives across a barrier.
//> output: dst f32 _
//> launch: compute global=1 local=1 dst
//> expect: 0x80000000
kernel void compute(global float *dst)
{
    float t = -(float)(int)get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    dst[0] = t;
}
