/* A work-item an output. */
kernel void resample_direct(COMMON_BUFFERS, INPUT(src))
{
    OPEN_COMMON;
    OPEN(src);
    index_t at[AXES];
    if (!locate_output(args, get_global_id(0), at))
        return;

    float fz, fy, fx;
    index_t z = tap_below(args, AXIS_Z, SIZE(SRC, AXIS_Z), at[AXIS_Z], &fz);
    index_t y = tap_below(args, AXIS_Y, SIZE(SRC, AXIS_Y), at[AXIS_Y], &fy);
    index_t x = tap_below(args, AXIS_X, SIZE(SRC, AXIS_X), at[AXIS_X], &fx);
    index_t plane = BATCH_OFFSET(SRC, at[AXIS_N]) + CHANNEL_OFFSET(SRC, at[AXIS_C]);
    int value = 0;
    float sum = 0.0f;
    UNROLL
    for (int corner = 0; corner < (LINEAR ? 8 : 1); corner++) {
        int dz = corner >> 2, dy = corner >> 1 & 1, dx = corner & 1;
        if ((dz && fz == 0.0f) || (dy && fy == 0.0f) || (dx && fx == 0.0f))
            continue;
        value = load_value(TYPE, src, plane + SPATIAL_OFFSET(SRC, z + dz, y + dy, x + dx));
        float weight = (dz ? fz : 1.0f - fz) * (dy ? fy : 1.0f - fy) * (dx ? fx : 1.0f - fx);
        sum += weight * to_floats(value, IS_INTEGER(TYPE));
    }
    write_output(args, dst, operands, LINEAR ? as_int(sum) : value, at);
    zero_spare_lanes(args, dst, at);
}
