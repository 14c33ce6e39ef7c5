/*
 * Rewrites keep a kernel's meaning. Each has a row in table.c, which pairs it with a test for the
 * nodes that it can change. `b->value` is its choice's value.
 */
#ifndef OPC_REWRITES_H
#define OPC_REWRITES_H

#include "ocl/generator/forms.h"

typedef bool opc_site_test(const opc_builder *b, opc_ref node);
typedef void opc_rewriter(opc_builder *b, opc_ref site);

#define IS(name) (!strcmp(b->value, name))
#define CHILD(ref, n) opc_child(b->tree, ref, n)
#define HOLDS(ref, kind) opc_tree_holds(b->tree, ref, OPC_NODE_##kind, -1)

/* sites.c */

/* Applies the rewrites of the builder's choices to its function. */
opc_status opc_rewrite(opc_builder *b);

/* Moves the cursor behind a statement. If that declares a variable, it gives the variable. */
opc_ref opc_go_after(opc_builder *b, opc_ref statement);

/* Takes a statement out and gives it. The cursor moves to where it stood. */
opc_ref opc_take_out(opc_builder *b, opc_ref statement);

/* Puts an expression in the place of every use of a variable below `node`. */
void opc_substitute(opc_builder *b, opc_ref node, int variable, opc_ref with);

bool opc_has_collective(const opc_builder *b, opc_ref node);        /* a barrier or the like */
bool opc_changes(const opc_builder *b, opc_ref node, int variable); /* or takes its address */
opc_scalar opc_scalar_named(const char *name);

/* A number from 0 to count - 1 that differs between work-items. */
opc_ref opc_noise(opc_builder *b, int count);

/* A zero that the compiler cannot know. */
opc_ref opc_never(opc_builder *b);

/* Between the two halves of a detour: a barrier, if it is chosen and may stand there. */
void opc_pause(opc_builder *b);

opc_site_test opc_is_body, opc_is_value, opc_is_whole, opc_is_shared_value;

/* identities.c */
opc_rewriter opc_sum_and_difference, opc_add_and_remove, opc_use_algebra, opc_convert_and_back;

/* detours.c */
opc_rewriter opc_shuffle_bits, opc_keep_privately, opc_hoard, opc_spill;

/* built_ins.c */
opc_rewriter opc_compare_built_in;

/* barriers.c */
opc_site_test opc_is_meeting_place, opc_is_barrier;
opc_rewriter opc_exchange, opc_add_barrier, opc_widen_fence, opc_wrap_barrier;

/* loops.c */
opc_site_test opc_is_loop, opc_is_counted, opc_is_own_loop, opc_is_steppable, opc_is_simple_loop;
opc_rewriter opc_step_pointers, opc_reorder_loop, opc_make_ragged, opc_retype_counter,
    opc_change_exit, opc_respell_loop, opc_unroll;

/* guards.c */
opc_site_test opc_is_dead_end, opc_is_simple_if, opc_is_pure_choice;
opc_rewriter opc_add_dead_code, opc_respell_if, opc_respell_choice;

/* indices.c */
opc_site_test opc_is_element, opc_is_shared_element, opc_is_index_quotient, opc_is_index_product;
opc_rewriter opc_add_opaque_zero, opc_respell_quotient, opc_respell_product, opc_retype_index,
    opc_respell_address;

/* code.c */
opc_site_test opc_is_outlinable;
opc_rewriter opc_pass_sizes, opc_qualify, opc_outline;

/* Moves a statement or an expression into a helper, and gives the call. */
opc_ref opc_make_helper(opc_builder *b, opc_ref node);

#endif
