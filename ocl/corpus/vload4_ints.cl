// A vector load, through a built-in function.
//> output: dst s32 _
//> input: src s32 1 2 3 4
//> launch: k global=1 local=1 dst src
//> expect: 2
kernel void k(global int *dst, global const int *src)
{
    dst[0] = vload4(0, src).y;
}
