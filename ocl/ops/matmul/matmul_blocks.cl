/* Single weights of GGUF's block formats, from the bytes as a model's file has them. */

STATIC float half_at(global const uchar *p)
{
    return as_float(load_value(F16, p, 0));
}

STATIC int nibble(uchar byte, int which)
{
    return byte >> 4 * which & 15;
}

/* What the codes of group j are multiplied by, and what is then subtracted. */
STATIC float2 q4_k_scales(global const uchar *block, int j)
{
    global const uchar *s = block + 4;
    int scale = j < 4 ? s[j] & 63 : (s[j + 4] & 15) | s[j - 4] >> 6 << 4;
    int least = j < 4 ? s[j + 4] & 63 : s[j + 4] >> 4 | s[j] >> 6 << 4;
    return (float2)(half_at(block) * scale, half_at(block + 2) * least);
}

STATIC float q4_k_weight(global const uchar *block, int i)
{
    float2 scales = q4_k_scales(block, i >> 5);
    return scales.x * nibble(block[16 + (i >> 6) * 32 + (i & 31)], i >> 5 & 1) - scales.y;
}

STATIC float q6_k_weight(global const uchar *block, int i)
{
    int part = i >> 7, quarter = i >> 5 & 3;
    int low = nibble(block[64 * part + (i & 63)], quarter >> 1);
    int high = block[128 + 32 * part + (i & 31)] >> 2 * quarter & 3;
    return half_at(block + 208) * (char)block[192 + (i >> 4)] * (low + 16 * high - 32);
}

/* Half of the block's scale, which goes with codes that are twice their values. */
STATIC float mxfp4_scale(uint e)
{
    return as_float(e < 2 ? 0x200000u << e : (e - 1) << 23);
}

STATIC float mxfp4_weight(global const uchar *block, int i)
{
    int code = nibble(block[1 + (i & 15)], i >> 4), size = 0xc8643210u >> 4 * (code & 7) & 15;
    return mxfp4_scale(block[0]) * (code & 8 ? -size : size);
}

/* Weight number k of a line of blocks. */
STATIC float block_weight(ARGS, global const uchar *line, index_t k)
{
    index_t small = k >> 5, large = k >> 8;
    int i = k & 31;
    switch (FORMAT) {
    case FORMAT_Q4_0:
        return half_at(line + small * 18) * (nibble(line[small * 18 + 2 + (i & 15)], i >> 4) - 8);
    case FORMAT_Q8_0: return half_at(line + small * 34) * (char)line[small * 34 + 2 + i];
    case FORMAT_Q4_K: return q4_k_weight(line + large * 144, k & 255);
    case FORMAT_Q6_K: return q6_k_weight(line + large * 210, k & 255);
    default: return mxfp4_weight(line + small * 17, i);
    }
}
