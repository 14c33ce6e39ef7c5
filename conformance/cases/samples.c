/* A build costs thousands of launches, so each of the few goes to a different kind of case. */
#include "conformance/cases/samples.h"

#include "ref/core/twins.h"

/* The samples of each variant. Smoke has time only for one an op. */
static const int samples[OPC_LEVELS] = {0, 4, 24};

/* Of these, so many also get -cl-opt-disable, and as many again one of the other builds. */
static const int further[OPC_LEVELS] = {0, 1, 9};

/* Every tile divides a whole shape, which lets the compiler drop tails and align accesses. */
static const struct {
    opc_shape dst; /* of rank 0 to keep the one that was drawn */
    bool whole;
} kinds[] = {
    {{4, {2, 37, 5, 19}}, false},    {{4, {4, 64, 2, 16}}, true}, {{0}, false},
    {{4, {1, 35, 131, 229}}, false}, {{4, {1, 16, 4, 32}}, true}, {{4, {3, 13, 7, 23}}, false},
};

/* From 2^20 outputs on, kernels that copy or map are built for speed. */
enum { LARGE = 3 };

/* Where the rotations below start. It differs between ops, and between the seeds of a level. */
static uint64_t turn_of(const opc_draft *d)
{
    return opc_random(d->seed, 0, 0).v[0] % 1000000 + (uint64_t)d->op->index;
}

/*
 * A variant takes its vector width (one of 5) and its sub-group size (one of 3) from the remainder
 * of the case's seed. Random seeds would need many samples to meet every pair. So the remainder by
 * 15 counts up from one sample to the next, and the rest of the seed stays random.
 */
static void rotate_parameters(opc_draft *d)
{
    enum { PAIRS = 5 * 3 };
    uint64_t pair = (turn_of(d) + (uint64_t)d->sample) % PAIRS;
    d->c.seed += pair - d->c.seed % PAIRS;
}

static void steer(opc_draft *d)
{
    const opc_case_generator *generator = opc_case_generators[d->op->index];
    int kind = d->sample % OPC_COUNT(kinds);
    if (kinds[kind].dst.rank)
        opc_draft_resize(d, &kinds[kind].dst);
    if (kinds[kind].whole) {
        d->c.halo = d->c.dst_halo = (opc_shape){1, {0}};
        if (generator->set_extent && generator->extent(&d->c, OPC_TILE_CHANNELS) > 1)
            generator->set_extent(d, OPC_TILE_CHANNELS, 32);
    }
    rotate_parameters(d);
}

static bool is_worth_a_build(const opc_case *c)
{
    return opc_elements(&c->dst.shape) >= 200 && opc_case_work(c) < 2e7;
}

/* A large case runs on every variant, and so do its twins. Before `full`, few can be had. */
static bool is_affordable(const opc_draft *d, int variant)
{
    return d->level == OPC_FULL || d->sample != LARGE ||
           (variant > 0 && !opc_case_sums(&d->c) && d->c.row.length == 1);
}

/* Smoke's variant is one that every device has, and not `direct` if there is another. */
static int smoke_variant(const opc_draft *d)
{
    const opc_variant *const *variants = opc_variants_of(d->op);
    int chosen = 0;
    uint64_t seen = 0;
    for (int i = 1; variants[i]; i++)
        if (!variants[i]->needs && turn_of(d) % ++seen == 0)
            chosen = i;
    return chosen;
}

/* In smoke the ops take turns at the further builds, and half of them get none. */
static unsigned builds_of(const opc_draft *d, int variant)
{
    enum { FURTHER = OPC_BUILDS - OPC_UNOPTIMISED };
    uint64_t turn = turn_of(d);
    if (d->level == OPC_SMOKE)
        return turn % (2 * FURTHER) < FURTHER ? 1u << (OPC_UNOPTIMISED + turn % FURTHER) : 0;
    if (d->sample >= 2 * further[d->level])
        return 0;
    turn += (uint64_t)(variant + d->sample / 2);
    return 1u << (d->sample % 2 ? OPC_BINARY + turn % (FURTHER - 1) : OPC_UNOPTIMISED);
}

void opc_emit_samples(opc_draft *d)
{
    for (int i = 0; opc_variants_of(d->op)[i]; i++) {
        const opc_variant *variant = opc_variants_of(d->op)[i];
        int count = (int)opc_max(samples[d->level], i == smoke_variant(d));
        for (d->sample = 0; d->sample < count; d->sample++) {
            opc_draft_start(d, "sample", variant->name, d->sample);
            if (opc_draft_random(d, variant, steer, is_worth_a_build) && is_affordable(d, i))
                opc_emit_draft(d, (opc_sample){variant, .builds = builds_of(d, i)});
        }
    }
}
