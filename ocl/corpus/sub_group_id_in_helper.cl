// A helper that is too long to be inlined asks for its sub-group's number.
//> options: -cl-std=CL3.0
//> output: dst s32 _
//> launch: k global=1 local=1 dst
//> expect: 0
int f(void)
{
    int id = get_sub_group_id();
    id = id * id / 3, id = id * id / 3, id = id * id / 3;
    id = id * id / 3, id = id * id / 3, id = id * id / 3;
    return id;
}

kernel void k(global int *dst)
{
    dst[0] = f();
}
