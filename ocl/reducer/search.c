/*
 * The search for a small kernel. Evaluating a candidate costs little and building one much, so a
 * pass gathers several edits that the evaluator accepts, and builds them together: twice as many
 * after a success, and half as many after a failure.
 */
#include <stdlib.h>

#include "ocl/generator/generator.h"
#include "ocl/reducer/candidate.h"
#include "ocl/reducer/edit.h"

typedef struct {
    opc_edit *edit;
    int forms;
    /* 0: it removes lines. 1: it only shortens them, so it waits until none can be removed. */
    int stage;
} pass;

static const pass passes[] = {
    {opc_delete_statement, 1, 0}, {opc_shrink_range, OPC_RANGE_EDITS, 0},
    {opc_unwrap, 2, 0},           {opc_drop_setting, OPC_SETTING_EDITS, 0},
    {opc_drop_parameter, 1, 0},   {opc_inline_call, 1, 0},
    {opc_make_scalar, 1, 0},      {opc_drop_qualifier, 1, 0},
    {opc_make_literal, 2, 1},     {opc_hoist_operand, 3, 1},
    {opc_forward_value, 1, 1},    {opc_halve_literal, 1, 1},
};

#define REMEMBERED 4096

typedef struct {
    opc_workbench bench;
    opc_tree *best, *gathered, *edited;
    int64_t size; /* of the best */
    bool gave_up;
    int spot_count;
    opc_spot spot[OPC_MAX_NODES];
    /* Edits that cured the failure alone are not built again, until nothing else is left to try. */
    int cure_count;
    uint64_t cure[REMEMBERED];
} search;

static void copy_tree(opc_tree *to, const opc_tree *from)
{
    memcpy(to, from, opc_tree_bytes(from));
}

/* Outer nodes come before inner ones, and later statements before the ones that they may need. */
static void list_spots(search *s, opc_spot spot)
{
    const opc_tree *t = s->best;
    const opc_node *n = &t->node[spot.node];
    if (spot.parent && t->node[spot.parent].kind == OPC_NODE_BLOCK && n->next)
        list_spots(s, (opc_spot){n->next, spot.parent, spot.function, false});
    s->spot[s->spot_count++] = spot;
    bool is_target =
        n->kind == OPC_NODE_ASSIGN || n->kind == OPC_NODE_ADDRESS ||
        (spot.is_target && (n->kind == OPC_NODE_MEMBER || n->kind == OPC_NODE_SWIZZLE));
    for (opc_ref child = n->child; child; is_target = false) {
        list_spots(s, (opc_spot){child, spot.node, spot.function, is_target});
        child = n->kind == OPC_NODE_BLOCK ? 0 : t->node[child].next;
    }
}

static void start_pass(search *s)
{
    s->gave_up |= opc_tree_tidy(s->best) != OPC_OK;
    s->spot_count = 0;
    for (int i = s->best->function_count - 1; i >= 0; i--) {
        const opc_function *f = &s->best->function[i];
        if (!f->body)
            continue;
        list_spots(s, (opc_spot){f->body, .function = i});
        if (s->best->node[f->parameters].child)
            list_spots(s, (opc_spot){s->best->node[f->parameters].child, f->parameters, i, false});
    }
}

static uint64_t hash_node(const opc_tree *t, opc_ref ref, int depth, uint64_t hash)
{
    const opc_node *n = &t->node[ref];
    hash = (hash ^ hash >> 31) * 0x9e3779b97f4a7c15 + n->kind + 256u * n->operation;
    hash = (hash ^ hash >> 31) * 0x9e3779b97f4a7c15 + (uint64_t)n->value;
    for (opc_ref child = n->child; child && depth; child = t->node[child].next)
        hash = hash_node(t, child, depth - 1, hash);
    return hash;
}

/* Tidying renumbers nodes, so an edit is known by what stands at its spot and around it. */
static uint64_t name_edit(const search *s, const pass *p, int number)
{
    const opc_spot *spot = &s->spot[number / p->forms];
    const opc_tree *t = s->best;
    uint64_t hash =
        (uint64_t)((p - passes) * 64 + number % p->forms) << 8 | (uint64_t)spot->function;
    if (!spot->parent)
        return hash;
    bool is_statement = opc_is_statement(&t->node[spot->node]);
    return hash_node(t, spot->node, 3, hash_node(t, spot->parent, !is_statement, hash));
}

static bool is_cure(const search *s, uint64_t edit)
{
    for (int i = 0; i < s->cure_count; i++)
        if (s->cure[i] == edit)
            return true;
    return false;
}

/* Builds the candidate, and frees it. If it is taken, `tree` is the new best. */
static bool is_taken(search *s, const opc_tree *tree, opc_candidate candidate)
{
    const opc_statement_reduction *what = s->bench.what;
    opc_choice choice = candidate.text && !s->gave_up
                            ? what->test(what->context, candidate.text, candidate.exact)
                            : OPC_KEEP_LOOKING;
    free(candidate.text);
    s->gave_up |= choice == OPC_GIVE_UP;
    if (choice != OPC_TAKE)
        return false;
    if (tree != s->best)
        copy_tree(s->best, tree);
    s->size = candidate.size;
    s->bench.must_be_exact |= candidate.exact;
    s->bench.most_steps = 2 * candidate.steps + 100000;
    return true;
}

typedef struct {
    opc_candidate candidate;
    int count, first,
        end; /* its edits: how many, the first one's number, and that after the last */
} batch;

/* Applies up to `most` edits to `gathered`, from number `from` on. */
static batch gather(search *s, const pass *p, int from, int most)
{
    batch b = {.candidate.size = s->size, .end = from};
    copy_tree(s->gathered, s->best);
    copy_tree(s->edited, s->best);
    for (; b.end < s->spot_count * p->forms && b.count < most; b.end++) {
        if (!p->edit(s->edited, &s->spot[b.end / p->forms], b.end % p->forms))
            continue;
        opc_candidate next = {0};
        if (!is_cure(s, name_edit(s, p, b.end)))
            next = opc_candidate_of(&s->bench, s->edited, b.candidate.size);
        if (next.text) {
            free(b.candidate.text);
            b.candidate = next;
            b.first = b.count++ ? b.first : b.end;
            copy_tree(s->gathered, s->edited);
        } else {
            copy_tree(s->edited, s->gathered);
        }
    }
    return b;
}

static bool run_pass(search *s, const pass *p)
{
    int64_t before = s->size;
    start_pass(s);
    for (int next = 0, most = 2; !s->gave_up;) {
        batch b = gather(s, p, next, most);
        if (!b.count)
            break;
        if (is_taken(s, s->gathered, b.candidate)) {
            /* An edit of a range may apply again. */
            next = p->edit == opc_shrink_range ? b.first : b.end;
            most = 2 * b.count;
            continue;
        }
        if (b.count == 1 && s->cure_count < REMEMBERED)
            s->cure[s->cure_count++] = name_edit(s, p, b.first);
        next = b.first + (b.count == 1);
        most = (b.count + 1) / 2;
    }
    return s->size < before;
}

static bool run_stage(search *s, int stage)
{
    bool shrank = false;
    for (const pass *p = passes; p < passes + OPC_COUNT(passes) && !s->gave_up; p++)
        shrank |= p->stage == stage && run_pass(s, p);
    return shrank;
}

static bool is_image(const opc_tree *t, int buffer)
{
    for (const opc_argument *a = t->argument; a < t->argument + t->argument_count; a++)
        if (a->buffer == buffer && (a->kind == OPC_ARG_IMAGE_BUFFER || a->kind == OPC_ARG_IMAGE_2D))
            return true;
    return false;
}

/* Cuts each buffer after the last element that the kernel touches. */
static void cut_buffers(search *s, const opc_plan *whole)
{
    int64_t *elements = s->bench.elements, before[OPC_MAX_BUFFERS];
    memcpy(before, elements, sizeof before);
    for (int i = 0; i < whole->buffer_count && !s->gave_up; i++) {
        int64_t refused = 0, accepted = before[i] ? before[i] : whole->buffer[i].elements;
        while (accepted - refused > 1 && !is_image(s->best, i)) {
            elements[i] = (refused + accepted) / 2;
            opc_candidate shorter = opc_candidate_of(&s->bench, s->best, INT64_MAX);
            *(shorter.text ? &accepted : &refused) = elements[i];
            free(shorter.text);
        }
        elements[i] = accepted;
    }
    if (memcmp(before, elements, sizeof before) != 0 &&
        !is_taken(s, s->best, opc_candidate_of(&s->bench, s->best, INT64_MAX)))
        memcpy(elements, before, sizeof before);
}

/* Small whole numbers are easy to follow, and keep sums exact. */
static opc_status count_inputs(opc_workbench *bench, const opc_plan *plan, bool wanted)
{
    for (int i = 1; i <= plan->c->inputs; i++) {
        const opc_buffer *buffer = &plan->buffer[i];
        free(bench->contents[i]);
        bench->contents[i] = wanted ? opc_alloc(opc_buffer_bytes(buffer) + 1) : NULL;
        if (wanted && !bench->contents[i])
            return opc_no_memory();
        for (int64_t j = 0; wanted && j < buffer->elements; j++)
            opc_store(buffer->type, bench->contents[i], j, (double)(1 + j % (5 + 2 * i)));
    }
    return OPC_OK;
}

/*
 * Takes the first form of the whole kernel that fails: with simple inputs or with its own, each
 * with or without the operations that round. Only as a last resort is its answer not exact.
 */
static opc_status take_first(search *s, const opc_plan *whole)
{
    enum { DROPS_ROUNDING = 1, OWN_INPUTS = 2, INEXACT = 4 };
    char last[17] = "", hash[17];
    for (int form = 0; form <= INEXACT - s->bench.what->needs_answer; form++) {
        OPC_TRY(count_inputs(&s->bench, whole, form < OWN_INPUTS));
        copy_tree(s->edited, s->best);
        if (form & DROPS_ROUNDING)
            opc_drop_rounding(s->edited);
        s->bench.must_be_exact = form != INEXACT;
        opc_candidate candidate = opc_candidate_of(&s->bench, s->edited, INT64_MAX);
        if (!candidate.text)
            continue;
        opc_sha256_hex(candidate.text, strlen(candidate.text), hash, sizeof hash - 1);
        if (!strcmp(last, hash))
            free(candidate.text);
        else if (is_taken(s, s->edited, candidate))
            break;
        memcpy(last, hash, sizeof last);
    }
    return s->size || s->gave_up
               ? OPC_OK
               : opc_fail("no form of it with an exact answer fails the same way");
}

static opc_status run(search *s, opc_plan *whole)
{
    const opc_statement_reduction *what = s->bench.what;
    opc_choices choices;
    OPC_TRY(opc_choices_read(what->kernel, &choices));
    OPC_TRY(opc_generate(&choices, what->c, what->limits, s->best));
    OPC_TRY(opc_inputs_make(what->c, NULL, &s->bench.inputs));
    OPC_TRY(opc_compute(what->c, &s->bench.inputs, &(opc_model){0}, opc_best_tier(),
                        &s->bench.reference));
    OPC_TRY(opc_candidate_plan(&s->bench, s->best, whole));
    for (opc_ref ref = 0; ref < s->best->node_count; ref++)
        s->best->node[ref].exact = false; /* the evaluator's own verdict on rounding serves */
    OPC_TRY(take_first(s, whole));
    for (int64_t before = INT64_MAX; s->size < before && !s->gave_up; s->cure_count = 0) {
        before = s->size;
        for (bool shrank = true; shrank && !s->gave_up;) {
            shrank = run_stage(s, 0);
            cut_buffers(s, whole);
            shrank |= run_stage(s, 1);
        }
    }
    return OPC_OK;
}

opc_status opc_reduce_statements(const opc_statement_reduction *what, bool *finished)
{
    search *s = calloc(1, sizeof *s);
    opc_plan *whole = calloc(1, sizeof *whole);
    opc_tree *trees[] = {opc_tree_new(), opc_tree_new(), opc_tree_new(), opc_tree_new()};
    opc_status status = opc_no_memory();
    if (s && whole && trees[0] && trees[1] && trees[2] && trees[3]) {
        s->bench = (opc_workbench){what, .tidy = trees[0]};
        s->best = trees[1];
        s->gathered = trees[2];
        s->edited = trees[3];
        status = run(s, whole);
        *finished = !s->gave_up;
        opc_plan_release(whole);
        opc_inputs_release(&s->bench.inputs);
        opc_result_free(s->bench.reference);
        for (int i = 0; i < OPC_MAX_BUFFERS; i++)
            free(s->bench.contents[i]);
    }
    for (int i = 0; i < OPC_COUNT(trees); i++)
        free(trees[i]);
    free(whole);
    free(s);
    return status;
}
