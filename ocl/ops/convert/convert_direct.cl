/* A work-item an element. */
kernel void convert_direct(COMMON_BUFFERS, INPUT(src))
{
    OPEN_COMMON;
    OPEN(src);
    index_t at[AXES];
    if (!locate_output(args, get_global_id(0), at))
        return;
    write_output(args, dst, operands, load_value(TYPE, src, OFFSET(SRC, at)), at);
    zero_spare_lanes(args, dst, at);
}
