// A kernel's local array is one array, also where a function that is not inlined writes to it.
//> output: dst s32 _*8
//> launch: k global=8 local=8 dst
//> expect: 0*8
static __attribute__((noinline)) void put(int x, local int *row)
{
    row[get_local_id(0)] = x;
}

kernel void k(global int *dst)
{
    local int row[8];
    put(get_local_id(0) + 1, row);
    barrier(CLK_LOCAL_MEM_FENCE);
    dst[get_global_id(0)] = row[get_local_id(0) ^ 1] != (get_local_id(0) ^ 1) + 1;
}
