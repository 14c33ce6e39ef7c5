/*
 * Reductions across the work-items of a team. A work-group has one dimension and GROUP_SIZE items,
 * and a team is `team` neighbours in it, a power of two. The kernel declares
 * `local int scratch[GROUP_SIZE]`. A reduction holds barriers, so every work-item of the
 * work-group must reach it, and each gets its own team's result.
 *
 * With SUB_GROUP_REDUCE the device's sub-groups do most of the work. The device chooses which
 * work-items they hold, so a team must then be the whole work-group. They have no product.
 */

#if SUB_GROUP_REDUCE && defined(cl_khr_subgroups)
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

#define TEAM_KERNEL __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) kernel

/* The team's number in the whole range, and the work-item's in its team. */
#define TEAM_NUMBER(team) \
    ((index_t)get_group_id(0) * (GROUP_SIZE / (team)) + (int)get_local_id(0) / (team))
#define TEAM_MEMBER(team) ((int)get_local_id(0) & ((team)-1))

enum { REDUCE_SUM, REDUCE_PROD, REDUCE_MIN, REDUCE_MAX };

/* Values are those of element.cl. Integers wrap, and a minimum or maximum ignores a NaN. */
STATIC int combine(int how, bool integer, int a, int b)
{
    float x = as_float(a), y = as_float(b);
    switch (how) {
    case REDUCE_SUM: return integer ? as_int(as_uint(a) + as_uint(b)) : as_int(x + y);
    case REDUCE_PROD: return integer ? as_int(as_uint(a) * as_uint(b)) : as_int(x * y);
    case REDUCE_MIN: return integer ? min(a, b) : as_int(fmin(x, y));
    default: return integer ? max(a, b) : as_int(fmax(x, y));
    }
}

#if SUB_GROUP_REDUCE

/* What these make of a NaN in a minimum or maximum is the device's choice. */
STATIC int reduce_sub_group(int how, bool integer, int a)
{
    float x = as_float(a);
    switch (how) {
    case REDUCE_MIN: return integer ? sub_group_reduce_min(a) : as_int(sub_group_reduce_min(x));
    case REDUCE_MAX: return integer ? sub_group_reduce_max(a) : as_int(sub_group_reduce_max(x));
    default:
        return integer ? as_int(sub_group_reduce_add(as_uint(a))) : as_int(sub_group_reduce_add(x));
    }
}

STATIC int team_reduce(int how, bool integer, int value, int team, local int *scratch)
{
    value = reduce_sub_group(how, integer, value);
    if (get_sub_group_local_id() == 0)
        scratch[get_sub_group_id()] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_sub_group_local_id() == 0) {
        value = scratch[0];
        for (uint i = 1; i < get_num_sub_groups(); i++)
            value = combine(how, integer, value, scratch[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return sub_group_broadcast(value, 0);
}

#else

STATIC int team_reduce(int how, bool integer, int value, int team, local int *scratch)
{
    int item = get_local_id(0), member = TEAM_MEMBER(team);
    scratch[item] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = team / 2; stride > 0; stride /= 2) {
        if (member < stride)
            scratch[item] = combine(how, integer, scratch[item], scratch[item + stride]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    value = scratch[item - member];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

#endif

STATIC float team_sum(float x, int team, local int *scratch)
{
    return as_float(team_reduce(REDUCE_SUM, false, as_int(x), team, scratch));
}

STATIC float team_max(float x, int team, local int *scratch)
{
    return as_float(team_reduce(REDUCE_MAX, false, as_int(x), team, scratch));
}
