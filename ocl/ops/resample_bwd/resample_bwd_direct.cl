/* A work-item an output. It gathers, so there are no atomics. */
kernel void resample_bwd_direct(COMMON_BUFFERS, INPUT(src))
{
    OPEN_COMMON;
    OPEN(src);
    index_t at[AXES];
    if (!locate_output(args, get_global_id(0), at))
        return;
    write_output(args, dst, operands, gather_gradients(args, src, at, 1), at);
    zero_spare_lanes(args, dst, at);
}
