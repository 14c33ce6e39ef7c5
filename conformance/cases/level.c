#include "conformance/cases/level.h"

#include "conformance/cases/draft.h"
#include "datasets/source.h"

const char *const opc_level_names[OPC_LEVELS] = {"smoke", "standard", "full"};

static const struct {
    int steered;                  /* cases of each class, for each variant */
    int random;                   /* cases of each op, shared among its variants */
    int specialised, unoptimised; /* for each variant; see sample_of() for smoke */
} budgets[OPC_LEVELS] = {
    [OPC_SMOKE] = {2, 120, 0, 0},
    [OPC_STANDARD] = {10, 2400, 5, 2},
    [OPC_FULL] = {50, 12000, 30, 8},
};

/* One case in this many of a soak is sampled, since a build costs thousands of launches. */
#define SOAK_SAMPLE 1000

int opc_edge_classes(const opc_op *op, const opc_edge_class *classes[OPC_MAX_CLASSES])
{
    const opc_generator *generator = opc_generators[op->index];
    const opc_edge_class *tables[] = {generator->classes[0], generator->classes[1],
                                      opc_common_classes};
    int count = 0;
    for (int i = 0; i < OPC_COUNT(tables); i++)
        for (const opc_edge_class *row = tables[i]; row && row->name; row++)
            classes[count++] = row;
    return count;
}

static int count_variants(const opc_op *op)
{
    int count = 1;
    while (opc_variants_of(op)[count])
        count++;
    return count;
}

static void emit_class(opc_draft *d, const opc_edge_class *edge)
{
    if (edge->list)
        edge->list(d);
    if (!edge->steer)
        return;
    for (const opc_variant *const *variant = opc_variants_of(d->op); *variant; variant++)
        for (int i = 0; i < budgets[d->level].steered; i++) {
            opc_draft_start(d, edge->name, (*variant)->name, i);
            if (opc_draft_random(d, *variant, edge->steer, edge->holds))
                opc_emit_draft(d, (opc_sample){0});
            else if (i == 0)
                break; /* the variant takes nothing in this class */
        }
}

/*
 * Smoke has time for one specialised build an op, and for two unoptimised ones in all. The seed
 * picks the variants and the ops.
 */
static opc_sample sample_of(const opc_draft *d, int variant, int number)
{
    opc_sample sample = {opc_variants_of(d->op)[variant], number < budgets[d->level].unoptimised};
    if (number < budgets[d->level].specialised)
        return sample;
    uint64_t turn = opc_random(d->seed, 0, 0).v[0] % 1000000 + (uint64_t)d->op->index;
    sample.unoptimised = turn % OPC_OPS < 2;
    bool picked = number == 0 && turn % (uint64_t)count_variants(d->op) == (uint64_t)variant;
    return picked ? sample : (opc_sample){0};
}

/* A build is dear, so it is not spent on a case with few outputs. */
static bool is_worth_a_build(const opc_case *c)
{
    return opc_elements(&c->dst.shape) >= 200;
}

static void emit_random(opc_draft *d)
{
    int variants = count_variants(d->op);
    for (int i = 0; i < budgets[d->level].random; i++) {
        const opc_variant *variant = opc_variants_of(d->op)[i % variants];
        int number = i / variants;
        bool early = number < budgets[OPC_FULL].specialised;
        opc_draft_start(d, "random", variant->name, number);
        if (opc_draft_random(d, variant, NULL, early ? is_worth_a_build : NULL))
            opc_emit_draft(d, sample_of(d, i % variants, number));
    }
}

static opc_status emit_layer(void *context, const opc_case *c)
{
    const opc_draft *d = context;
    return d->sink(d->context, c, (opc_sample){0});
}

opc_status opc_level_cases(opc_level level, uint64_t seed, opc_level_sink sink, void *context)
{
    opc_draft d = {.level = level, .seed = seed, .sink = sink, .context = context};
    for (int op = 0; op < OPC_OPS; op++) {
        d.op = opc_ops[op];
        const opc_edge_class *classes[OPC_MAX_CLASSES];
        int count = opc_edge_classes(d.op, classes);
        for (int i = 0; i < count; i++)
            if (classes[i]->level <= level)
                emit_class(&d, classes[i]);
        emit_random(&d);
    }
    for (int i = 0; level == OPC_FULL && opc_networks[i] && d.status == OPC_OK; i++)
        d.status = opc_network_cases(opc_networks[i], emit_layer, &d);
    return d.status;
}

opc_status opc_soak_cases(uint64_t seed, int count, opc_level_sink sink, void *context)
{
    opc_draft d = {.level = OPC_STANDARD, .seed = seed, .sink = sink, .context = context};
    for (int i = 0, made = 0; made < count && d.status == OPC_OK; i++) {
        d.op = opc_ops[made % OPC_OPS];
        opc_draft_start(&d, "soak", "", i);
        const opc_variant *variant =
            opc_variants_of(d.op)[opc_draw(&d, 0, count_variants(d.op) - 1)];
        const opc_edge_class *classes[OPC_MAX_CLASSES];
        int known = opc_edge_classes(d.op, classes);
        opc_move steer = opc_one_in(&d, 2) ? classes[opc_draw(&d, 0, known - 1)]->steer : NULL;
        if (!opc_draft_random(&d, variant, steer, NULL))
            continue;
        opc_sample sample = {0};
        if (opc_one_in(&d, SOAK_SAMPLE))
            sample = (opc_sample){variant, opc_one_in(&d, 4)};
        opc_emit_draft(&d, sample);
        made++;
    }
    return d.status;
}
