/*
 * Block weights, unpacked 32 at a time by operations on whole words. They come from the bytes as a
 * model's file has them, or, with FROM_IMAGE, as two arrays: every block's codes in the pixels of
 * an image, and every block's scales in a buffer. A block is then named by its number, and
 * otherwise by its first byte.
 */

#if FROM_IMAGE
#define BLOCKS global const uchar *weights, read_only image1d_buffer_t image
#define PASS_BLOCKS weights, image
#define BLOCK_STEP 1
#define SCALES_OF(block) (weights + (block)*SCALES_BYTES)
#else
#define BLOCKS global const uchar *weights
#define PASS_BLOCKS weights
#define BLOCK_STEP (CODES_BYTES + SCALES_BYTES)
#define SCALES_OF(block) (weights + (block) + SCALES_START)
#endif

/* Bytes 16 * i to 16 * i + 15 of a block's codes. */
STATIC uint4 read_codes(ARGS, BLOCKS, index_t block, int i)
{
#if FROM_IMAGE
    return as_uint4(read_imagei(image, (int)(block * (CODES_BYTES / 16) + i)));
#else
    global const uchar *codes = weights + block + CODES_START;
    if (FORMAT == FORMAT_MXFP4) /* its blocks lie at odd addresses */
        return as_uint4(vload16(i, codes));
    return as_uint4(vload8(i, (global const ushort *)codes));
#endif
}

/* Weight i of part p is scale[p] * (byte i of codes[p] - zero) - offset. */
typedef struct {
    uint4 codes[2];
    float scale[2], offset;
    int zero;
} strip;

#define EACH_BYTE(x) ((x)*0x01010101u)
#define NIBBLES(words, which) ((words) >> 4 * (which)&EACH_BYTE(15))

/* 15 more than twice each value: 0, 1, 2, 3, 4, 6, 8 or 12, with bit 3 as the sign. */
STATIC uint4 mxfp4_codes(uint4 nibbles)
{
    uint4 n = nibbles & EACH_BYTE(7), large = n >> 2 & EACH_BYTE(1);
    uint4 size = n + (n & large * 3) + ((n + EACH_BYTE(1)) >> 2 & EACH_BYTE(2));
    uint4 negative = (nibbles >> 3 & EACH_BYTE(1)) * 15;
    return (size ^ negative) + (negative ^ EACH_BYTE(15));
}

/* Strip number `number` of the line of blocks that starts at `line`. */
STATIC strip read_strip(ARGS, BLOCKS, index_t line, index_t number)
{
    bool large = FORMAT == FORMAT_Q4_K || FORMAT == FORMAT_Q6_K;
    index_t block = line + (large ? number >> 3 : number) * BLOCK_STEP;
    global const uchar *scales = SCALES_OF(block);
    int j = number & 7;
    strip s;
    s.offset = 0.0f;
    UNROLL
    for (int p = 0; p < 2; p++) {
        int first = FORMAT == FORMAT_Q8_0   ? p
                    : FORMAT == FORMAT_Q4_K ? (j & 6) + p
                    : FORMAT == FORMAT_Q6_K ? (j & 4) + 2 * (j & 1) + p
                                            : 0;
        uint4 words = read_codes(args, PASS_BLOCKS, block, first);
        switch (FORMAT) {
        case FORMAT_Q4_0:
            s.codes[p] = NIBBLES(words, p);
            s.scale[p] = half_at(scales);
            s.zero = 8;
            break;
        case FORMAT_Q8_0:
            s.codes[p] = words ^ EACH_BYTE(128);
            s.scale[p] = half_at(scales);
            s.zero = 128;
            break;
        case FORMAT_Q4_K: {
            float2 pair = q4_k_scales(scales, j);
            s.codes[p] = NIBBLES(words, j & 1);
            s.scale[p] = pair.x;
            s.offset = pair.y;
            s.zero = 0;
            break;
        }
        case FORMAT_Q6_K: {
            uint4 high = read_codes(args, PASS_BLOCKS, block, 8 + (j >> 2) * 2 + p) >> 2 * (j & 3);
            s.codes[p] = NIBBLES(words, j >> 1 & 1) | (high & EACH_BYTE(3)) << 4;
            s.scale[p] = half_at(scales + 16) * (char)scales[2 * j + p];
            s.zero = 32;
            break;
        }
        default:
            s.codes[p] = mxfp4_codes(NIBBLES(words, p));
            s.scale[p] = mxfp4_scale(scales[0]);
            s.zero = 15;
        }
    }
    return s;
}
