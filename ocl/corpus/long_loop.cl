// A loop of 70,000 turns.
//> output: dst s32 _
//> launch: k global=1 local=1 dst int=70000
//> expect: 70000
kernel void k(global int *dst, int n)
{
    for (int i = 1; i <= n; i++)
        dst[0] = i;
}
