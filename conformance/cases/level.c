#include "conformance/cases/level.h"

#include "conformance/cases/samples.h"
#include "datasets/source.h"

const char *const opc_level_names[OPC_LEVELS] = {"smoke", "standard", "full"};

/* Of each class for each variant; and of each op, shared among its variants. */
static const int steered_cases[OPC_LEVELS] = {2, 5, 25};
static const int random_cases[OPC_LEVELS] = {120, 800, 8000};

/* One case in this many of a soak is sampled, since a build costs thousands of launches. */
#define SOAK_SAMPLE 1000

int opc_edge_classes(const opc_op *op, const opc_edge_class *classes[OPC_MAX_CLASSES])
{
    const opc_case_generator *generator = opc_case_generators[op->index];
    const opc_edge_class *tables[] = {generator->classes[0], generator->classes[1],
                                      generator->classes[2], opc_common_classes};
    int count = 0;
    for (int i = 0; i < OPC_COUNT(tables); i++)
        for (const opc_edge_class *row = tables[i]; row && row->name; row++)
            if (opc_has_class(op, row))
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
        for (int i = 0; i < steered_cases[d->level]; i++) {
            opc_draft_start(d, edge->name, (*variant)->name, i);
            if (opc_draft_random(d, *variant, edge->steer, edge->holds))
                opc_emit_draft(d, (opc_sample){0});
            else if (i == 0)
                break; /* the variant takes nothing in this class */
        }
}

static void emit_random(opc_draft *d)
{
    int variants = count_variants(d->op);
    for (int i = 0; i < random_cases[d->level]; i++) {
        const opc_variant *variant = opc_variants_of(d->op)[i % variants];
        opc_draft_start(d, "random", variant->name, i / variants);
        if (opc_draft_random(d, variant, NULL, NULL))
            opc_emit_draft(d, (opc_sample){0});
    }
}

static opc_status emit_layer(void *context, const opc_case *c)
{
    const opc_draft *d = context;
    return d->visit(d->context, c, (opc_sample){0});
}

opc_status opc_level_cases(opc_level level, uint64_t seed, opc_level_visitor visit, void *context)
{
    return opc_level_cases_of(0, level, seed, visit, context);
}

opc_status opc_level_cases_of(unsigned ops, opc_level level, uint64_t seed, opc_level_visitor visit,
                              void *context)
{
    opc_draft d = {.level = level, .seed = seed, .visit = visit, .context = context};
    for (int op = 0; op < OPC_OPS; op++) {
        if (ops && !(ops >> op & 1))
            continue;
        d.op = opc_ops[op];
        const opc_edge_class *classes[OPC_MAX_CLASSES];
        int count = opc_edge_classes(d.op, classes);
        for (int i = 0; i < count; i++)
            if (classes[i]->level <= level)
                emit_class(&d, classes[i]);
        emit_random(&d);
        opc_emit_samples(&d);
    }
    for (int i = 0; level == OPC_FULL && i < OPC_LEVEL_NETWORKS && d.status == OPC_OK; i++)
        d.status = opc_network_cases(opc_networks[i], emit_layer, &d);
    return d.status;
}

opc_status opc_soak_cases(uint64_t seed, int count, opc_level_visitor visit, void *context)
{
    opc_draft d = {.level = OPC_STANDARD, .seed = seed, .visit = visit, .context = context};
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
            sample = (opc_sample){variant,
                                  .builds = 1u << opc_draw(&d, OPC_SPECIALISED, OPC_BUILDS - 1)};
        opc_emit_draft(&d, sample);
        made++;
    }
    return d.status;
}
