/*
 * Sub-groups of SUB_GROUP_SIZE lanes on every device, in a work-group of one dimension whose size
 * is a multiple of that. The plan defines SUB_GROUPS_INTEL, SUB_GROUPS_KHRONOS or, for local
 * memory, neither.
 *
 * A kernel is declared with SUB_GROUP_KERNEL. If it shuffles, it declares a `local uint` for each
 * work-item and passes those as `exchange`. Since a shuffle may be two barriers, every work-item of
 * the work-group must reach each one. Block reads and writes need only their own sub-group; their
 * pointer is the same in every lane and is aligned to 16 bytes.
 */

#if defined(SUB_GROUPS_INTEL)

#define SUB_GROUP_KERNEL __attribute__((intel_reqd_sub_group_size(SUB_GROUP_SIZE))) kernel
#define LANE ((int)get_sub_group_local_id())
#define SUB_GROUP ((int)get_sub_group_id())

STATIC uint shuffle_lanes(uint x, int lane, local uint *exchange)
{
    return intel_sub_group_shuffle(x, (uint)lane);
}

#define block_read intel_sub_group_block_read
#define block_read2 intel_sub_group_block_read2
#define block_read4 intel_sub_group_block_read4
#define block_read8 intel_sub_group_block_read8
#define block_write intel_sub_group_block_write
#define block_write2 intel_sub_group_block_write2
#define block_write4 intel_sub_group_block_write4

#else

/* The device picks the size of its own sub-groups, so ours are slices of them. */
#if defined(SUB_GROUPS_KHRONOS)
/* OpenCL C 2.0 declares their functions only with this. In 3.0 they may be a core feature. */
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
#define WORK_ITEM ((int)(get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id()))
#else
#define WORK_ITEM ((int)get_local_id(0))
#endif

#define SUB_GROUP_KERNEL kernel
#define LANE (WORK_ITEM % SUB_GROUP_SIZE)
#define SUB_GROUP (WORK_ITEM / SUB_GROUP_SIZE)

STATIC uint shuffle_lanes(uint x, int lane, local uint *exchange)
{
#if defined(SUB_GROUPS_KHRONOS)
    if (get_max_sub_group_size() % SUB_GROUP_SIZE == 0)
        return sub_group_shuffle(x, get_sub_group_local_id() - LANE + lane);
#endif
    exchange[WORK_ITEM] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    x = exchange[WORK_ITEM - LANE + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    return x;
}

/* Oclgrind cannot follow vectors that are joined or halved, so these go word by word. */
#define WORD(p, i) (p)[LANE + (i)*SUB_GROUP_SIZE]
#define FOUR_WORDS(p, i) WORD(p, i), WORD(p, i + 1), WORD(p, i + 2), WORD(p, i + 3)
#define block_read(p) WORD(p, 0)
#define block_read2(p) ((uint2)(WORD(p, 0), WORD(p, 1)))
#define block_read4(p) ((uint4)(FOUR_WORDS(p, 0)))
#define block_read8(p) ((uint8)(FOUR_WORDS(p, 0), FOUR_WORDS(p, 4)))
#define block_write(p, x) (WORD(p, 0) = (x))
#define block_write2(p, x) (WORD(p, 0) = (x).s0, WORD(p, 1) = (x).s1)
#define block_write4(p, x) (block_write2(p, x), WORD(p, 2) = (x).s2, WORD(p, 3) = (x).s3)

#endif
