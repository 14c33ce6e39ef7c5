/* A build costs thousands of launches, so each of the few goes to a different kind of case. */
#include "conformance/cases/samples.h"

/* For each variant. Smoke has time only for one build an op, and
 * an unoptimised one for two ops in seven. */
static const int specialised[OPC_LEVELS] = {0, 6, 30}, unoptimised[OPC_LEVELS] = {0, 2, 8};

/* Every tile divides a whole shape, which lets the compiler drop tails and align accesses. */
static const struct {
    opc_shape dst; /* of rank 0 to keep the one that was drawn */
    bool whole;
} kinds[] = {
    {{4, {2, 37, 5, 19}}, false}, {{4, {4, 64, 2, 16}}, true},  {{0}, false},
    {{4, {1, 16, 4, 32}}, true},  {{4, {3, 13, 7, 23}}, false}, {{4, {1, 35, 131, 229}}, false},
};

/* Where the rotations below start. It differs between ops, and between the seeds of a level. */
static uint64_t turn_of(const opc_draft *d)
{
    return opc_random(d->seed, 0, 0).v[0] % 1000000 + (uint64_t)d->op->index;
}

/*
 * Variants choose among 5 vector widths and 3 sub-group sizes by the case's seed. A variant's
 * samples get seeds with consecutive remainders by 15, so that a few samples meet every choice.
 */
static void rotate_parameters(opc_draft *d)
{
    enum { CHOICES = 15 };
    uint64_t remainder = (turn_of(d) + (uint64_t)d->sample) % CHOICES;
    d->c.seed = d->c.seed / CHOICES * CHOICES + remainder;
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

void opc_emit_samples(opc_draft *d)
{
    for (int i = 0; opc_variants_of(d->op)[i]; i++) {
        const opc_variant *variant = opc_variants_of(d->op)[i];
        int count = (int)opc_max(specialised[d->level], i == smoke_variant(d));
        for (d->sample = 0; d->sample < count; d->sample++) {
            bool twice =
                d->level == OPC_SMOKE ? turn_of(d) % 7 < 2 : d->sample < unoptimised[d->level];
            opc_draft_start(d, "sample", variant->name, d->sample);
            if (opc_draft_random(d, variant, steer, is_worth_a_build))
                opc_emit_draft(d, (opc_sample){variant, .unoptimised = twice});
        }
    }
}
