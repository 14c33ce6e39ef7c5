// One lane's sine must not depend on the size of another lane.
//> output: dst s32 _
//> input: src f32 1e7 0.001 0.1 1
//> launch: k global=1 local=1 dst src
//> expect: 1000
kernel void k(global int *dst, global const float4 *src)
{
    dst[0] = rint(1e6f * sin(src[0]).y);
}
