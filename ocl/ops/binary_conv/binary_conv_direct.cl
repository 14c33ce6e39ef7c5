/* A work-item an output, and one plain loop over all its terms. */
kernel void binary_conv_direct(COMMON_BUFFERS, INPUT(src), INPUT(weights))
{
    OPEN_COMMON;
    OPEN(src);
    OPEN(weights);
    index_t at[AXES];
    if (!locate_output(args, get_global_id(0), at))
        return;

    tap first = first_tap_of(args, at), t = {0, 0, 0, 0};
    uint sum = 0;
    for (index_t i = 0; i < TAPS; i++, next_tap(args, &t)) {
        index_t from = tap_offset(args, at[AXIS_N], &first, &t), bit = at[AXIS_C] * TAPS + i;
        int sign = from < 0 ? PAD_VALUE : is_positive(TYPE, load_value(TYPE, src, from)) ? 1 : -1;
        sum += as_uint(weights[bit >> 3] >> (bit & 7) & 1 ? sign : -sign);
    }
    write_output(args, dst, operands, as_int(sum), at);
    zero_spare_lanes(args, dst, at);
}
