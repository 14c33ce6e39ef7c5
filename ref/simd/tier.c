#include "ref/core/tier.h"

extern const opc_tier opc_tier_sse2, opc_tier_avx2, opc_tier_avx512, opc_tier_neon;

int opc_host_tiers(const opc_tier *tiers[OPC_MAX_TIERS])
{
    int count = 0;
#if defined(__x86_64__)
    tiers[count++] = &opc_tier_sse2;
    /* Every processor with these two has F16C, which clang cannot ask about. */
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return count;
    tiers[count++] = &opc_tier_avx2;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        tiers[count++] = &opc_tier_avx512;
#elif defined(__aarch64__)
    tiers[count++] = &opc_tier_neon;
#else
    tiers[count] = NULL;
#endif
    return count;
}

const opc_tier *opc_best_tier(void)
{
    const opc_tier *tiers[OPC_MAX_TIERS];
    int count = opc_host_tiers(tiers);
    return count ? tiers[count - 1] : NULL;
}

opc_status opc_tier_find(const char *device, const opc_tier **tier)
{
    *tier = strcasecmp(device, "cpu") ? NULL : opc_best_tier();
    if (!strcasecmp(device, "cpu") || !strcasecmp(device, "scalar"))
        return OPC_OK;
    const opc_tier *tiers[OPC_MAX_TIERS];
    char buffer[128];
    opc_text names = opc_text_over(buffer, sizeof buffer);
    for (int i = 0, count = opc_host_tiers(tiers); i < count; i++) {
        if (!strncasecmp(device, "cpu:", 4) && !strcasecmp(device + 4, tiers[i]->name)) {
            *tier = tiers[i];
            return OPC_OK;
        }
        opc_text_add(&names, ", cpu:%s", tiers[i]->name);
    }
    return opc_fail("this processor has no device '%s'; it has scalar, cpu%s", device, buffer);
}
