/* Every choice that a generated kernel can make. docs/generator.md says what each does. */
#include "ocl/generator/forms.h"
#include "ocl/generator/rewrites/rewrites.h"

#define ONE_OF(...)       \
    (const char *const[]) \
    {                     \
        __VA_ARGS__, NULL \
    }
#define WORD NULL

static bool sums(const opc_choices *choices, const opc_case *c)
{
    (void)choices;
    return opc_lowering_of(c)->form != OPC_MAP;
}

static bool is_exact(const opc_case *c)
{
    return c->integer || c->fill == OPC_EXACT;
}

/* Every index and length fits 15 bits, with room to step past it. */
static bool is_small(const opc_choices *choices, const opc_case *c)
{
    (void)choices;
    return opc_largest_tensor(c) < 1 << 14 && c->terms < 1 << 14;
}

/* Built-in reductions do not say what they make of a NaN. */
static bool may_share_sum(const opc_choices *choices, const opc_case *c)
{
    bool built_in = strstr(opc_chosen(choices, "sum"), "group");
    return sums(choices, c) && (!built_in || opc_has_finite_sources(c));
}

static bool shares_sum(const opc_choices *choices, const opc_case *c)
{
    (void)c;
    return opc_chosen(choices, "sum");
}

/* A sum that the largest group shares would be mostly idle, and slow to evaluate. */
static bool may_size_lanes(const opc_choices *choices, const opc_case *c)
{
    return !opc_chose(choices, "lanes", "largest") || !shares_sum(choices, c);
}

static bool may_have_teams(const opc_choices *choices, const opc_case *c)
{
    return !(shares_sum(choices, c) && strstr(opc_chosen(choices, "sum"), "group")) &&
           !opc_chose(choices, "lanes", "largest");
}

static bool may_turn(const opc_choices *choices, const opc_case *c)
{
    (void)c;
    return !opc_chose(choices, "sum", "work_group_scan");
}

/* The kernel uses nothing of its group but a global id. */
static bool ignores_groups(const opc_choices *choices, const opc_case *c)
{
    static const char *const users[] = {"teams", "grid",       "ids",          "local_size",
                                        "walk",  "early_exit", "spare_groups", "sub_group_size"};
    (void)c;
    for (int i = 0; i < OPC_COUNT(users); i++)
        if (opc_chosen(choices, users[i]))
            return false;
    return !opc_choices_need(choices).together &&
           !(opc_chose(choices, "groups", "non_uniform") && opc_chose_kind(choices, "std", "1."));
}

static bool may_multiply(const opc_choices *choices, const opc_case *c)
{
    const char *product = opc_chosen(choices, "product");
    if (opc_lowering_of(c)->form != OPC_CONTRACTION)
        return false;
    if (strstr(product, "24") || !strcmp(product, "integer_dot"))
        return c->integer;
    return !c->integer && (is_exact(c) || !strcmp(product, "fma"));
}

static bool has_plain_terms(const opc_choices *choices, const opc_case *c)
{
    return sums(choices, c) && !opc_chosen(choices, "vector") &&
           !opc_chose(choices, "product", "dot") && !opc_chose(choices, "product", "integer_dot");
}

static bool may_stage(const opc_choices *choices, const opc_case *c)
{
    return has_plain_terms(choices, c) && !opc_chosen(choices, "tile") &&
           !opc_chose(choices, "lanes", "largest");
}

static bool may_sum_halves(const opc_choices *choices, const opc_case *c)
{
    return sums(choices, c) && c->accumulate == OPC_ACCUMULATE_F16;
}

/* An image need not keep a subnormal or a NaN. */
static bool may_view(const opc_choices *choices, const opc_case *c)
{
    if (opc_chose_kind(choices, "view", "image") || opc_chose(choices, "view", "half"))
        return is_small(choices, c) && (opc_is_integer(c->type) || c->fill == OPC_EXACT ||
                                        (c->type != OPC_F16 && c->fill == OPC_UNIFORM));
    bool copied = opc_chose(choices, "view", "local") || opc_chose(choices, "view", "async");
    return !(copied || opc_chose(choices, "view", "constant")) ||
           opc_geometry_of(&c->input[0]).elements <= OPC_STAGED_ELEMENTS;
}

static bool may_store(const opc_choices *choices, const opc_case *c)
{
    return c->dst_type != OPC_F16 &&
           (!opc_chose(choices, "store", "atomic") || (c->dst_type == OPC_S32 && c->prior < 0));
}

static bool may_chain(const opc_choices *choices, const opc_case *c)
{
    if (opc_chose(choices, "chain", "before"))
        return !opc_chose_kind(choices, "view", "image") &&
               !opc_chose(choices, "view", "constant") && !opc_chose(choices, "view", "words");
    return opc_is_dense(&c->dst) && c->prior < 0;
}

static bool may_use_version(const opc_choices *choices, const opc_case *c)
{
    (void)c;
    if (opc_chose_kind(choices, "std", "1.") &&
        opc_choices_need(choices).capabilities & OPC_NEEDS_C_2_0)
        return false;
    return !opc_chose(choices, "std", "1.1") ||
           !(opc_chosen(choices, "view") || opc_chose(choices, "bits", "count"));
}

static bool has_helpers(const opc_choices *choices, const opc_case *c)
{
    (void)c;
    return opc_chosen(choices, "helpers") || opc_chosen(choices, "wrapped") ||
           opc_chose(choices, "barrier_in", "helper");
}

static bool has_dead_code(const opc_choices *choices, const opc_case *c)
{
    (void)c;
    return opc_chosen(choices, "dead");
}

static bool is_in_largest_group(const opc_choices *choices, const opc_case *c)
{
    (void)c;
    return opc_chose(choices, "lanes", "largest");
}

static bool has_identity(const opc_choices *choices, const opc_case *c)
{
    (void)c;
    return opc_chosen(choices, "pairs") || opc_chosen(choices, "cancel") ||
           opc_chosen(choices, "algebra") || opc_chosen(choices, "built_in");
}

static bool may_pause(const opc_choices *choices, const opc_case *c)
{
    return has_identity(choices, c) || opc_chosen(choices, "narrow") ||
           opc_chosen(choices, "bits") || opc_chosen(choices, "through") ||
           opc_chosen(choices, "spill");
}

static bool has_barriers(const opc_choices *choices, const opc_case *c)
{
    (void)c;
    return opc_choices_need(choices).together || opc_chose(choices, "dead", "barrier");
}

const opc_choice_row opc_choice_table[] = {
    {"sums", "sum",
     ONE_OF("tree_halving", "tree_doubling", "butterfly", "scan", "relay", "gather", "leader",
            "local_atomic", "global_atomic", "sub_group_reduce", "sub_group_scan",
            "sub_group_broadcast", "sub_group_shuffle", "sub_group_intel", "work_group_reduce",
            "work_group_scan"),
     70, .precondition = may_share_sum},
    {"work", "lanes",
     ONE_OF("1", "2", "3", "4", "5", "7", "12", "16", "20", "24", "32", "33", "64", "largest"), 80,
     .precondition = may_size_lanes},
    {"work", "teams", ONE_OF("2", "3", "4"), 20, .precondition = may_have_teams},
    {"work", "axis", ONE_OF("1", "2"), 15, .precondition = may_turn},
    {"work", "grid", ONE_OF("2", "3"), .percent = 10},
    {"work", "offset", ONE_OF("1", "64", "100000"), .percent = 10},
    {"work", "ids", ONE_OF("local", "global"), .percent = 15},
    {"work", "local_size", ONE_OF("required", "queried"), .percent = 25},
    {"work", "sub_group_size", ONE_OF("8", "16"), .percent = 12},
    {"work", "walk", ONE_OF("stride", "chunk"), .percent = 15},
    {"work", "spare_groups", WORD, .percent = 8},
    {"guards", "early_exit", WORD, .percent = 18},
    {"guards", "guard", ONE_OF("nested", "clamp", "select"), .percent = 20},
    {"guards", "padding", ONE_OF("clamp", "select"), 10, .precondition = sums},
    {"sums", "split", ONE_OF("blocks", "padded"), 35, .precondition = shares_sum},
    {"sums", "product", ONE_OF("mad", "fma", "dot", "mul24", "mad24", "integer_dot"), 60,
     .precondition = may_multiply},
    {"sums", "half_sums", WORD, 100, .precondition = may_sum_halves},
    {"data", "vector", ONE_OF("2", "3", "4", "8", "16"), 18, .precondition = sums},
    {"code", "tile", ONE_OF("2", "4", "8", "32", "96"), 12, .precondition = has_plain_terms},
    {"barriers", "staged", WORD, 15, .precondition = may_stage},
    {"data", "view",
     ONE_OF("bytes", "words", "nibbles", "vectors", "struct_bytes", "struct_members", "half",
            "constant", "local", "async", "image_1d", "image_2d", "image_sampled"),
     30, .precondition = may_view},
    {"data", "store", ONE_OF("bytes", "atomic", "twice"), 6, .precondition = may_store},
    {"data", "offsets", ONE_OF("uint", "ulong"), .percent = 20},
    {"data", "local_arguments", WORD, .percent = 12},
    {"data", "sizes", ONE_OF("constants", "table", "types", "vector", "struct", "struct_buffer"),
     30, 1, NULL, opc_is_body, opc_pass_sizes},
    {"arithmetic", "pairs", ONE_OF("1", "2", "3"), 10, 1, NULL, opc_is_whole,
     opc_sum_and_difference},
    {"arithmetic", "cancel", ONE_OF("term", "product", "lifting"), 8, 2, NULL, opc_is_whole,
     opc_add_and_remove},
    {"arithmetic", "algebra", ONE_OF("negate", "distribute", "factor", "extremes", "sign", "round"),
     10, 2, NULL, opc_is_whole, opc_use_algebra},
    {"arithmetic", "narrow",
     ONE_OF("stored_half", "stored_halves", "half", "short", "long", "saturate"), 8, 1, NULL,
     opc_is_whole, opc_convert_and_back},
    {"arithmetic", "built_in",
     ONE_OF("add_sat", "sub_sat", "mad_sat", "hadd", "rhadd", "mul_hi", "mad_hi", "abs_diff",
            "clamp", "divide", "shift", "saturate", "compare"),
     10, 1, NULL, opc_is_value, opc_compare_built_in},
    {"data", "wide", ONE_OF("2", "3", "4", "8", "16"), 50, .precondition = has_identity},
    {"indices", "bits",
     ONE_OF("rotate", "masks", "xor", "bytes", "nibbles", "upsample", "select", "table", "long",
            "count", "average"),
     15, 2, NULL, opc_is_value, opc_shuffle_bits},
    {"data", "through", ONE_OF("array", "large_array", "vector", "shuffle", "struct", "cast"), 18,
     1, NULL, opc_is_value, opc_keep_privately},
    {"code", "hoard", ONE_OF("256", "1024"), 30, 1, is_in_largest_group, opc_is_shared_value,
     opc_hoard},
    {"code", "spill", ONE_OF("24", "64"), 3, 1, NULL, opc_is_value, opc_spill},
    {"barriers", "across_barrier", WORD, 60, .precondition = may_pause},
    {"barriers", "exchange",
     ONE_OF("local", "global", "atomic", "vectors", "halves", "sub_group_broadcast",
            "sub_group_shuffle", "sub_group_count", "sub_group_branch", "sub_group_loop"),
     15, 1, NULL, opc_is_shared_value, opc_exchange},
    {"barriers", "barriers", ONE_OF("plain", "loop", "branch", "both_arms"), 18, 3, NULL,
     opc_is_meeting_place, opc_add_barrier},
    {"loops", "pointer_steps", WORD, 10, 2, NULL, opc_is_steppable, opc_step_pointers},
    {"loops", "order",
     ONE_OF("down", "countdown", "halves", "peel", "blocks", "doubling", "halving", "remainder"),
     25, 2, NULL, opc_is_counted, opc_reorder_loop},
    {"loops", "ragged", WORD, 12, 2, NULL, opc_is_own_loop, opc_make_ragged},
    {"indices", "counter", ONE_OF("short", "ushort", "uint", "long", "ulong"), 10, 3, is_small,
     opc_is_counted, opc_retype_counter},
    {"loops", "exit", ONE_OF("break", "continue", "flag", "goto", "last"), 18, 2, NULL,
     opc_is_counted, opc_change_exit},
    {"guards", "dead", ONE_OF("barrier", "store", "return", "loop", "break"), 25, 2, NULL,
     opc_is_dead_end, opc_add_dead_code},
    {"guards", "dead_varies", WORD, 55, .precondition = has_dead_code},
    {"loops", "loop", ONE_OF("while", "do", "goto", "switch"), 25, 3, NULL, opc_is_simple_loop,
     opc_respell_loop},
    {"loops", "unroll", ONE_OF("1", "2", "3", "4", "8", "fully"), 10, 3, NULL, opc_is_loop,
     opc_unroll},
    {"guards", "conditions", ONE_OF("nested", "repeated", "inverted", "switch", "goto", "loop"), 18,
     3, NULL, opc_is_simple_if, opc_respell_if},
    {"guards", "choose", ONE_OF("select", "mask", "ternary"), 8, 4, NULL, opc_is_pure_choice,
     opc_respell_choice},
    {"indices", "opaque", ONE_OF("quotient", "shift", "argument", "query"), 15, 4, NULL,
     opc_is_element, opc_add_opaque_zero},
    {"indices", "divide", ONE_OF("mul_hi", "unsigned", "float", "subtract"), 12, 4, is_small,
     opc_is_index_quotient, opc_respell_quotient},
    {"indices", "multiply", ONE_OF("mul24", "mad24", "shifts"), 8, 6, is_small,
     opc_is_index_product, opc_respell_product},
    {"indices", "index", ONE_OF("short", "ushort", "uint", "long", "ulong"), 18, 0, is_small,
     opc_is_element, opc_retype_index},
    {"indices", "address", ONE_OF("bytes", "pointer"), 10, 4, NULL, opc_is_shared_element,
     opc_respell_address},
    {"barriers", "fence", ONE_OF("both", "mem_fence"), 12, 4, has_barriers, opc_is_barrier,
     opc_widen_fence},
    {"barriers", "barrier_in", ONE_OF("helper", "loop", "branch", "switch"), 20, 3, has_barriers,
     opc_is_barrier, opc_wrap_barrier},
    {"code", "qualifier", ONE_OF("restrict", "volatile"), 10, 1, NULL, opc_is_body, opc_qualify},
    {"code", "helpers", ONE_OF("expression", "statement", "pointers", "struct"), 25, 3, NULL,
     opc_is_outlinable, opc_outline},
    {"code", "wrapped", WORD, 12, 1, NULL, opc_is_outlinable, opc_outline},
    {"code", "inline", ONE_OF("never", "always"), 50, .precondition = has_helpers},
    {"code", "opt_disable", WORD, .percent = 6},
    {"code", "std", ONE_OF("1.1", "1.2", "2.0", "3.0"), 15, .precondition = may_use_version},
    {"work", "groups", ONE_OF("any", "non_uniform"), 30, .precondition = ignores_groups},
    {"launch", "chain", ONE_OF("before", "after"), 6, .precondition = may_chain},
    {"launch", "out_of_order", WORD, .percent = 6},
    {"launch", "transfer", ONE_OF("mapped", "host"), .percent = 8},
    {0},
};

const opc_choice_need opc_choice_needs[] = {
    {"sum", NULL, .together = true},
    {"sum", "sub_group", .capabilities = OPC_HAS_SUB_GROUPS},
    {"sum", "sub_group_shuffle", .capabilities = OPC_HAS_SHUFFLES},
    {"sum", "sub_group_intel", .capabilities = OPC_HAS_INTEL_SUB_GROUPS},
    {"sum", "work_group", .capabilities = OPC_HAS_GROUP_FUNCTIONS},
    {"sub_group_size", NULL, .capabilities = OPC_HAS_INTEL_SUB_GROUPS},
    {"product", "integer_dot", .capabilities = OPC_HAS_INTEGER_DOT},
    {"half_sums", NULL, .capabilities = OPC_HAS_HALF},
    {"staged", NULL, .together = true},
    {"view", "half", .capabilities = OPC_HAS_HALF},
    {"view", "local", .together = true},
    {"view", "async", .together = true},
    {"view", "image", .capabilities = OPC_HAS_IMAGES},
    {"offsets", "ulong", .capabilities = OPC_HAS_LONG},
    {"narrow", "half", .capabilities = OPC_HAS_HALF},
    {"narrow", "long", .capabilities = OPC_HAS_LONG},
    {"bits", "long", .capabilities = OPC_HAS_LONG},
    {"built_in", NULL, .capabilities = OPC_HAS_LONG},
    {"hoard", NULL, .together = true},
    {"across_barrier", NULL, .together = true},
    {"exchange", NULL, .together = true},
    {"exchange", "sub_group", .capabilities = OPC_HAS_SUB_GROUPS},
    {"exchange", "sub_group_shuffle", .capabilities = OPC_HAS_SHUFFLES},
    {"barriers", NULL, .together = true},
    {"counter", "long", .capabilities = OPC_HAS_LONG},
    {"counter", "ulong", .capabilities = OPC_HAS_LONG},
    {"index", "long", .capabilities = OPC_HAS_LONG},
    {"index", "ulong", .capabilities = OPC_HAS_LONG},
    {"std", "2.0", .capabilities = OPC_HAS_C_2_0},
    {"std", "3.0", .capabilities = OPC_HAS_C_3_0},
    {"groups", "non_uniform", .capabilities = OPC_HAS_NON_UNIFORM},
    {"out_of_order", NULL, .capabilities = OPC_HAS_OUT_OF_ORDER},
    {0},
};
