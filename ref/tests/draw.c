#include "ref/tests/draw.h"

#include <stdarg.h>
#include <stdio.h>

#include "conformance/cases/draft.h"
#include "ref/tests/support.h"

static void draw_choice(dice *d, const char *name, opc_text *line)
{
    const opc_key *key = opc_common_keys;
    while (strcmp(key->name, name) != 0)
        key++;
    int count = 1;
    while (key->choices[count])
        count++;
    int choice = roll(d, 0, count - 1);
    opc_text_add(line, " %s=", name);
    opc_text_add_key(line, key, &choice);
}

static const char *draw_number(dice *d)
{
    static const char *const numbers[] = {"1",    "-1",     "0.5", "2",     "3",     "0.1",
                                          "-0.3", "1.7",    "100", "0",     "-2.75", "1e-38",
                                          "3e30", "0.0123", "-0",  "1e-40", "1e-30"};
    return numbers[roll(d, 0, OPC_COUNT(numbers) - 1)];
}

/* Mostly small, and at times past a vector, a block or a table. */
static int64_t any_size(opc_draft *draft)
{
    int64_t most = OPC_PICK(draft, 1, 3, 3, 5, 9, 9, 20, 40, 70, 300, 1200);
    return opc_draw(draft, 1, most);
}

static void to_any_sizes(opc_draft *draft)
{
    const opc_case_generator *generator = opc_case_generators[draft->op->index];
    opc_shape dst = draft->c.dst.shape;
    for (int axis = 0; axis < dst.rank; axis++)
        dst.dim[axis] =
            axis < dst.rank - 1 && opc_draw(draft, 0, 2) ? opc_draw(draft, 1, 3) : any_size(draft);
    opc_draft_resize(draft, &dst);
    for (opc_tile_axis axis = OPC_TILE_CHANNELS; generator->set_extent && axis <= OPC_TILE_TAPS;
         axis++)
        if (opc_one_in(draft, 3))
            generator->set_extent(draft, axis, any_size(draft));
}

static void to_small_sizes(opc_draft *draft)
{
    opc_shape dst = draft->c.dst.shape;
    while (opc_elements(&dst) > 150) {
        int64_t *size = &dst.dim[opc_draw(draft, 0, dst.rank - 1)];
        *size = (*size + 1) / 2;
    }
    opc_draft_resize(draft, &dst);
}

/* From the op's own generator, and half the time from one of its edge classes. */
static void draw_within(dice *d, int op, double most_work, opc_move resize, opc_text *line)
{
    static opc_draft draft;
    opc_case *c = &draft.c;
    const opc_edge_class *classes[OPC_MAX_CLASSES];
    int count = opc_edge_classes(opc_ops[op], classes);
    opc_move edge = roll(d, 0, 1) ? classes[roll(d, 0, count - 1)]->steer : NULL;
    for (int tries = 0;; tries++) {
        ck_assert_msg(tries < 10000, "%s has no small case", opc_ops[op]->name);
        draft = (opc_draft){.op = opc_ops[op], .level = OPC_STANDARD, .seed = d->seed};
        opc_draft_start(&draft, "test", "", (int64_t)d->position++);
        if (opc_draft_random(&draft, opc_variants_of(draft.op)[0],
                             edge && tries < 4 ? edge : resize, NULL) &&
            opc_case_work(c) <= most_work &&
            (double)opc_elements(&c->dst.shape) <= most_work / 15 &&
            (double)opc_elements(&c->input[0].shape) <= most_work)
            break;
    }
    c->dst_type = c->type;
    c->layout = c->dst_layout = OPC_PLAIN;
    c->halo = c->dst_halo = (opc_shape){1, {0}};
    c->post.count = 0;
    c->round = OPC_EVEN;
    c->overflow = OPC_SATURATE;
    c->accumulate = OPC_ACCUMULATE_F32;
    c->precision = OPC_PRECISION_FULL;
    c->nan = OPC_NAN_IGNORE;
    c->fill = OPC_UNIFORM;
    c->seed = 0;
    opc_text_add_case(line, c);
}

void draw_op(dice *d, int op, opc_text *line)
{
    draw_within(d, op, SMALL_WORK, to_small_sizes, line);
}

void draw_large_op(dice *d, int op, opc_text *line)
{
    draw_within(d, op, 60000, to_any_sizes, line);
}

static void draw_step(dice *d, bool only_exact, opc_text *line)
{
    static const char *const scopes[] = {"scalar", "channel", "full"};
    /* The steps that can fuse come more often. */
    static const char *const arithmetic[] = {"scale", "linear", "add", "mul", "sum", "narrow"};
    int kind = opc_post_find(arithmetic[roll(d, 0, OPC_COUNT(arithmetic) - 1)]);
    for (bool other = roll(d, 0, 2); other; other = only_exact && !opc_post_formula(kind)->exact)
        kind = roll(d, 0, opc_post_count - 1);
    const opc_post_info *info = &opc_posts[kind];
    opc_text_add(line, "%s", info->name);
    if (info->form == OPC_POST_TENSOR)
        opc_text_add(line, ":%s", scopes[roll(d, 0, 2)]);
    else if (!strcmp(info->name, "clamp"))
        opc_text_add(line, ":-%d:6", roll(d, 0, 2));
    else
        for (int i = 0; i < info->parameters; i++)
            opc_text_add(line, ":%s", draw_number(d));
}

static void add_values(dice *d, opc_text *line)
{
    if (roll(d, 0, 1))
        opc_text_add(line, " dst_type=f32");
    else
        draw_choice(d, "dst_type", line);
    bool only_exact = !roll(d, 0, 3);
    for (int i = 0, steps = roll(d, 0, 4); i < steps; i++) {
        opc_text_add(line, i ? "," : " post=");
        draw_step(d, only_exact, line);
    }
    draw_choice(d, "round", line);
    draw_choice(d, "overflow", line);
    static const char *const numerics[] = {"accumulate", "precision", "nan"};
    for (int i = 0; i < OPC_COUNT(numerics); i++)
        if (!roll(d, 0, 2))
            draw_choice(d, numerics[i], line);
    draw_choice(d, "fill", line);
    opc_text_add(line, " seed=%d", roll(d, 0, INT32_MAX - 1));
}

static void add_layouts(dice *d, opc_text *line)
{
    draw_choice(d, "layout", line);
    draw_choice(d, "dst_layout", line);
    opc_text_add(line, " halo=%d", roll(d, 0, 2));
    opc_text_add(line, " dst_halo=%d", roll(d, 0, 2));
}

/* An op may refuse some values of the common keys. */
static void add_valid(dice *d, void (*add)(dice *d, opc_text *line), opc_text *line)
{
    opc_text before = *line;
    opc_case c;
    for (int tries = 0; tries < 1000; tries++) {
        *line = before;
        add(d, line);
        if (opc_case_read(line->data, &c) == OPC_OK)
            return;
    }
    ck_abort_msg("%s: %s", line->data, opc_error());
}

void draw_values(dice *d, opc_text *line)
{
    add_valid(d, add_values, line);
}

void draw_layouts(dice *d, opc_text *line)
{
    add_valid(d, add_layouts, line);
}

void solve(solved *s, const opc_model *model, const char *format, ...)
{
    char line[OPC_MAX_LINE + 1];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    opc_test_case(&s->c, "%s", line);
    opc_guarded_inputs(&s->c, &s->inputs);
    ck_assert_ok(opc_compute(&s->c, &s->inputs, model ? model : &(opc_model){0}, NULL, &s->result));
}

void solve_again(solved *s)
{
    s->result->generated = false;
    ck_assert_ok(opc_result_compute(s->result, &s->inputs, NULL));
}

void solved_release(solved *s)
{
    opc_result_free(s->result);
    opc_guarded_inputs_release(&s->inputs);
}
