// A private struct that starts as zeros.
//> output: dst s32 _
//> launch: k global=1 local=1 dst
//> expect: 0
typedef struct {
    int a, b;
} pair;

kernel void k(global int *dst)
{
    pair s = {0};
    dst[0] = s.b;
}
