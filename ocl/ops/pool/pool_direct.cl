/* A work-item an output, and one plain loop over its window. */
kernel void pool_direct(COMMON_BUFFERS, INPUT(src))
{
    OPEN_COMMON;
    OPEN(src);
    index_t at[AXES], inside = 0;
    if (!locate_output(args, get_global_id(0), at))
        return;
    tap first = first_tap_of(args, at), t = {0, 0, 0, 0};
    int value = padding(args);
    for (index_t i = 0; i < TAPS; i++, next_tap(args, &t)) {
        index_t from = tap_offset(args, at[AXIS_N], &first, &t);
        if (from < 0)
            continue;
        value = take_tap(args, value, load_value(TYPE, src, from));
        inside++;
    }
    write_output(args, dst, operands, finish_window(args, value, (float)inside), at);
    zero_spare_lanes(args, dst, at);
}
