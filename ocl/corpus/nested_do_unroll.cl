// Two nested `do` loops, each with an unroll pragma.
//> output: dst s32 _
//> launch: k global=1 local=1 dst int=3
//> expect: 3
kernel void k(global int *dst, int n)
{
    int i = 0, j = 0;
#pragma unroll 1
    do {
#pragma unroll 1
        do
            dst[0] = ++j;
        while (j < n);
    } while (++i < 1);
}
