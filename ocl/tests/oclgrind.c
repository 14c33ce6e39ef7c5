/*
 * `make oclgrind`: runs every variant under Oclgrind, which reports stray accesses, races and
 * uninitialised values. A variant gets its example, and each small case of the standard level that
 * shows it something new, such as a type, a mode or a ragged tile. Arguments name the ops to run.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "conformance/cases/level.h"
#include "conformance/cases/tiles.h"
#include "ocl/tests/trial.h"
#include "ref/core/layout.h"

#define MOST_TILES 16

/* In element operations. A case past the first only adds a tile, or serves a variant with few. */
#define SMALL_WORK 3200
#define MOST_WORK 25600
#define FEW_CHECKS 4

/* What a variant has met: bit v of a trait says that the trait has had value v. */
enum {
    RANK,
    STEP_FORMS,
    FIRST_KEY,
    FIRST_PARAMETER = FIRST_KEY + OPC_MAX_KEYS,
    FIRST_TILE = FIRST_PARAMETER + OPC_MAX_PARAMETERS
};
enum { PART_OF_A_TILE, WHOLE_TILES, TILES_AND_A_TAIL };

typedef struct {
    unsigned seen[FIRST_TILE + MOST_TILES];
    int checks;
} coverage;

typedef struct {
    opc_executor *device;
    opc_trial trial;
    const char *log;
    off_t log_bytes;
    int failures;
    struct candidate {
        double work;
        char line[256];
    } candidate[8192];
    int candidates; /* of one op */
} session;

static void check(session *s, coverage *covered)
{
    opc_trial *t = &s->trial;
    opc_run_status status = opc_trial_run(t);
    struct stat log;
    const char *problem = NULL;
    if (status != OPC_RAN)
        problem = t->error.reason;
    else if (stat(s->log, &log) != 0)
        problem = "Oclgrind has no log";
    else if (log.st_size > s->log_bytes)
        problem = "Oclgrind made a report", s->log_bytes = log.st_size;
    else if (t->memory.verdict.fault)
        problem = opc_fault_name(t->memory.verdict.fault);
    if (problem)
        printf("FAIL %s, %s: %s\n    %s\n", t->kernel.line, opc_build_names[t->kernel.build],
               t->c.line, problem);
    s->failures += problem != NULL;
    covered->checks++;
}

static opc_status run(session *s, const opc_case *c, const opc_variant *variant, bool specialised,
                      coverage *covered)
{
    s->trial.c = *c;
    for (int build = OPC_GENERIC; build <= (specialised ? OPC_SPECIALISED : OPC_GENERIC); build++) {
        OPC_TRY(opc_trial_begin(&s->trial, s->device, variant->name, (opc_build)build, NULL));
        check(s, covered);
    }
    return OPC_OK;
}

static bool is_new(coverage *covered, int trait, int value)
{
    bool fresh = !(covered->seen[trait] >> value & 1);
    covered->seen[trait] |= 1u << value;
    return fresh;
}

static bool has_new_tile(const opc_case *c, const opc_variant *variant, coverage *covered)
{
    bool fresh = false;
    for (int i = 0; variant->tiles[i].size && i < MOST_TILES; i++) {
        int64_t extent = opc_tile_extent(c, variant->tiles[i].axis), size = variant->tiles[i].size;
        fresh |= is_new(covered, FIRST_TILE + i,
                        extent < size   ? PART_OF_A_TILE
                        : extent % size ? TILES_AND_A_TAIL
                                        : WHOLE_TILES);
    }
    return fresh;
}

static bool has_new_key(const opc_case *c, coverage *covered)
{
    const opc_key *keys[OPC_MAX_KEYS];
    bool fresh = is_new(covered, RANK, c->dst.shape.rank);
    for (int i = opc_keys_of(c->op, keys); i--;)
        fresh |= is_new(covered, FIRST_KEY + i,
                        keys[i]->kind == OPC_KEY_CHOICE ? *(const int *)opc_key_field(c, keys[i])
                                                        : opc_key_is_default(c, keys[i]));
    for (const opc_post *step = c->post.step; step < c->post.step + c->post.count; step++)
        fresh |= is_new(covered, STEP_FORMS, 4 * (int)opc_form_of(step) + (int)step->scope);
    return fresh;
}

/* Such as the width of vectors or sub-groups, which the seed picks. */
static bool has_new_parameter(const opc_case *c, const opc_variant *variant, coverage *covered)
{
    bool fresh = false;
    for (int i = 0; variant->parameters && variant->parameters[i].name; i++) {
        const opc_parameter *row = &variant->parameters[i];
        for (int v = 0; v < OPC_COUNT(row->values) && row->values[v]; v++)
            if (row->values[v] == row->choose(c, OPC_SPECIALISED))
                fresh |= is_new(covered, FIRST_PARAMETER + i, v);
    }
    return fresh;
}

static bool is_offered(const session *s, const opc_case *c, const opc_variant *variant)
{
    static opc_plan plan;
    opc_kernel kernel;
    opc_plan_release(&plan);
    return opc_kernel_read(variant->name, c, OPC_GENERIC, &kernel) == OPC_OK &&
           opc_kernel_plan(&kernel, c,
                           &(opc_plan_options){&s->device->limits, &s->trial.files, NULL},
                           &plan) == OPC_OK &&
           !plan.skip[0];
}

static opc_status offer(session *s, const opc_case *c, const opc_variant *variant,
                        coverage *covered)
{
    if (!variant->takes(c))
        return OPC_OK;
    coverage after = *covered;
    bool cheap = opc_case_work(c) <= SMALL_WORK || covered->checks < FEW_CHECKS;
    bool new_tile = has_new_tile(c, variant, &after);
    bool specialised = cheap && has_new_parameter(c, variant, &after);
    bool new_key = cheap && has_new_key(c, &after);
    if (!(new_tile || specialised || new_key) || !is_offered(s, c, variant))
        return OPC_OK;
    *covered = after;
    return run(s, c, variant, specialised, covered);
}

static opc_status keep_small(void *context, const opc_case *c, opc_sample sample)
{
    (void)sample;
    session *s = context;
    struct candidate *kept = &s->candidate[s->candidates];
    double work = fmax(opc_case_work(c), (double)opc_geometry_of(&c->dst).elements / 4);
    /* Oclgrind's own conversions and functions are wrong at extremes, which are not our subject. */
    if ((c->fill != OPC_UNIFORM && c->fill != OPC_EXACT) || c->post.count > 4 || work > MOST_WORK ||
        strlen(c->line) >= sizeof kept->line || s->candidates == OPC_COUNT(s->candidate))
        return OPC_OK;
    /* The very smallest would meet every key with a lone element. */
    kept->work = work < 64 ? SMALL_WORK : work;
    memcpy(kept->line, c->line, sizeof kept->line);
    s->candidates++;
    return OPC_OK;
}

static int by_work(const void *a, const void *b)
{
    const struct candidate *x = a, *y = b;
    return x->work != y->work ? (x->work > y->work) - (x->work < y->work)
                              : strcmp(x->line, y->line);
}

static opc_status grind_variant(session *s, const opc_op *op, const opc_variant *variant)
{
    const char *lacked = opc_lacking(&s->device->limits, variant->needs);
    if (lacked) {
        printf("%-13s %-18s not run: Oclgrind lacks %s\n", op->name, variant->name, lacked);
        return OPC_OK;
    }
    /* Its check for uninitialised values distrusts what images hold, so those get a run without. */
    if (!(variant->needs & OPC_HAS_IMAGES) == !getenv("OCLGRIND_UNINITIALIZED"))
        return OPC_OK;
    opc_case c;
    coverage covered = {0};
    OPC_TRY(opc_case_read(variant->example, &c));
    has_new_tile(&c, variant, &covered);
    has_new_parameter(&c, variant, &covered);
    OPC_TRY(run(s, &c, variant, true, &covered));
    for (int i = 0; i < s->candidates; i++) {
        OPC_TRY(opc_case_read(s->candidate[i].line, &c));
        OPC_TRY(offer(s, &c, variant, &covered));
    }
    for (int i = 0; variant->tiles[i].size && i < MOST_TILES; i++)
        if (variant->tiles[i].size > 1 && !(covered.seen[FIRST_TILE + i] & ~(1u << WHOLE_TILES))) {
            printf("FAIL %s %s: no case leaves tile %d ragged\n", op->name, variant->name, i);
            s->failures++;
        }
    printf("%-13s %-18s %d checks\n", op->name, variant->name, covered.checks);
    return OPC_OK;
}

static opc_status grind(session *s, char **names)
{
    /*
     * The optimiser would delete accesses that are undefined, and Oclgrind lacks its `freeze`. Its
     * min() and max() of an integer vector and a scalar read past the scalar, so that is widened.
     */
    s->trial.build_options = "-cl-opt-disable -Dmin(a,b)=min(a,(__typeof__((a)+(a)))(b)) "
                             "-Dmax(a,b)=max(a,(__typeof__((a)+(a)))(b))";
    OPC_TRY(opc_opencl_open(0, &s->device));
    if (!s->device || !s->log)
        return opc_fail("run this program through `make oclgrind`");
    for (int i = 0; *names ? names[i] != NULL : i < OPC_OPS; i++) {
        const opc_op *op = opc_ops[i % OPC_OPS];
        if (*names)
            OPC_TRY(opc_op_find(names[i], &op));
        s->candidates = 0;
        OPC_TRY(opc_level_cases_of(1u << op->index, OPC_STANDARD, 1, keep_small, s));
        qsort(s->candidate, (size_t)s->candidates, sizeof *s->candidate, by_work);
        for (const opc_variant *const *variant = opc_variants_of(op); *variant; variant++)
            OPC_TRY(grind_variant(s, op, *variant));
    }
    return OPC_OK;
}

int main(int argc, char **argv)
{
    (void)argc;
    static session s;
    s.log = getenv("OCLGRIND_LOG");
    setvbuf(stdout, NULL, _IOLBF, 0);
    opc_status status = grind(&s, argv + 1);
    opc_trial_release(&s.trial);
    if (s.device)
        s.device->close(s.device);
    if (status != OPC_OK)
        fprintf(stderr, "%s\n", opc_error());
    else if (s.failures)
        printf("%d failures; Oclgrind's reports are in %s\n", s.failures, s.log);
    return status != OPC_OK || s.failures;
}
