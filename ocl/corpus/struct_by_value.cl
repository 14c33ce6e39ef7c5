// A helper changes its own copy of a struct, and not the caller's.
//> output: dst s32 _
//> launch: k global=1 local=1 dst
//> expect: 1
typedef struct {
    int a, b;
} pair;

void f(pair s)
{
    s.a = 7;
}

kernel void k(global int *dst)
{
    pair s = {1, 2};
    f(s);
    dst[0] = s.a;
}
