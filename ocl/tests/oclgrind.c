/*
 * `make oclgrind`: runs every variant under Oclgrind, which reports stray accesses, races and
 * uninitialised values. A variant gets its example, and each small case of the standard level that
 * shows it something new, such as a type, a layout or a ragged tile.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "conformance/cases/level.h"
#include "conformance/cases/tiles.h"
#include "ocl/tests/trial.h"
#include "ref/core/layout.h"

#define MOST_VARIANTS 8
#define MOST_TILES 16

/* What a variant has met: bit v of a trait says that the trait has had value v. */
enum { TYPE, DST_TYPE, LAYOUT, DST_LAYOUT, RANK, HALOS, STEP_FORMS, VECTORS, FIRST_TILE };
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
    double most_work;
    bool tiles_only;
    int failures;
    coverage covered[OPC_OPS][MOST_VARIANTS];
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
    bool fresh = is_new(covered, TYPE, c->type);
    fresh |= is_new(covered, DST_TYPE, c->dst_type);
    fresh |= is_new(covered, LAYOUT, c->layout);
    fresh |= is_new(covered, DST_LAYOUT, c->dst_layout);
    fresh |= is_new(covered, RANK, c->dst.shape.rank);
    fresh |= is_new(covered, HALOS, 2 * (c->halo.dim[0] > 0) + (c->dst_halo.dim[0] > 0));
    for (const opc_post *step = c->post.step; step < c->post.step + c->post.count; step++)
        fresh |= is_new(covered, STEP_FORMS, 4 * (int)opc_form_of(step) + (int)step->scope);
    return fresh;
}

static bool is_offered(const session *s, const opc_case *c, const opc_variant *variant)
{
    static opc_plan plan;
    opc_kernel kernel;
    opc_plan_release(&plan);
    return variant->takes(c) && opc_kernel_read(variant->name, c, OPC_GENERIC, &kernel) == OPC_OK &&
           opc_kernel_plan(&kernel, c,
                           &(opc_plan_options){&s->device->limits, &s->trial.files, NULL},
                           &plan) == OPC_OK &&
           !plan.skip[0];
}

static opc_status offer(void *context, const opc_case *c, opc_sample sample)
{
    (void)sample;
    session *s = context;
    /* Oclgrind's own conversions and functions are wrong at extremes, which are not our subject. */
    if ((c->fill != OPC_UNIFORM && c->fill != OPC_EXACT) || c->post.count > 4 ||
        opc_case_work(c) > s->most_work ||
        (double)opc_geometry_of(&c->dst).elements > 4 * s->most_work)
        return OPC_OK;
    const opc_variant *const *variants = opc_variants_of(c->op);
    for (int i = 0; variants[i] && i < MOST_VARIANTS; i++) {
        coverage *covered = &s->covered[c->op->index][i];
        if (!is_offered(s, c, variants[i]))
            continue;
        /* The seed picks the width of vectors and sub-groups. */
        bool specialised = has_new_tile(c, variants[i], covered);
        specialised |= !s->tiles_only && is_new(covered, VECTORS, (int)(c->seed % 5));
        if ((!s->tiles_only && has_new_key(c, covered)) || specialised)
            OPC_TRY(run(s, c, variants[i], specialised, covered));
    }
    return OPC_OK;
}

static opc_status finish_variant(session *s, const opc_op *op, const opc_variant *variant,
                                 coverage *covered)
{
    opc_case c;
    OPC_TRY(opc_case_read(variant->example, &c));
    const char *lacked = opc_lacking(&s->device->limits, variant->needs);
    if (lacked) {
        printf("%-13s %-18s not run: Oclgrind lacks %s\n", op->name, variant->name, lacked);
        return OPC_OK;
    }
    has_new_tile(&c, variant, covered);
    OPC_TRY(run(s, &c, variant, true, covered));
    for (int i = 0; variant->tiles[i].size && i < MOST_TILES; i++)
        if (variant->tiles[i].size > 1 && !(covered->seen[FIRST_TILE + i] & ~(1u << WHOLE_TILES))) {
            printf("FAIL %s %s: no case leaves tile %d ragged\n", op->name, variant->name, i);
            s->failures++;
        }
    printf("%-13s %-18s %d checks\n", op->name, variant->name, covered->checks);
    return OPC_OK;
}

static opc_status grind(session *s)
{
    /* The optimiser would delete accesses that are undefined, and Oclgrind lacks its `freeze`. */
    s->trial.build_options = "-cl-opt-disable";
    OPC_TRY(opc_opencl_open(0, &s->device));
    if (!s->device || !s->log)
        return opc_fail("run this program through `make oclgrind`");
    /* The smallest cases come first. Larger ones only add the tiles that those cannot fill. */
    for (s->most_work = 400; s->most_work < 1e5; s->most_work *= 8) {
        s->tiles_only = s->most_work > 4000;
        OPC_TRY(opc_level_cases(OPC_STANDARD, 1, offer, s));
    }
    for (int op = 0; op < OPC_OPS; op++) {
        const opc_variant *const *variants = opc_variants_of(opc_ops[op]);
        for (int i = 0; variants[i]; i++) {
            if (i == MOST_VARIANTS)
                return opc_fail("%s has more than %d variants", opc_ops[op]->name, MOST_VARIANTS);
            OPC_TRY(finish_variant(s, opc_ops[op], variants[i], &s->covered[op][i]));
        }
    }
    return OPC_OK;
}

int main(void)
{
    static session s;
    s.log = getenv("OCLGRIND_LOG");
    setvbuf(stdout, NULL, _IOLBF, 0);
    opc_status status = grind(&s);
    opc_trial_release(&s.trial);
    if (s.device)
        s.device->close(s.device);
    if (status != OPC_OK)
        fprintf(stderr, "%s\n", opc_error());
    else if (s.failures)
        printf("%d failures; Oclgrind's reports are in %s\n", s.failures, s.log);
    return status != OPC_OK || s.failures;
}
