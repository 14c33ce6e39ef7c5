/* The lists in datasets/cases. */
#include "conformance/cases/level.h"
#include "datasets/golden.h"
#include "datasets/tests/files.h"

typedef struct {
    const opc_op *op;
    const opc_edge_class *classes[OPC_MAX_CLASSES];
    bool covered[OPC_MAX_CLASSES];
    int count;
} coverage;

static opc_status read_list(const opc_op *op, opc_case_visitor visit, void *context)
{
    char path[64];
    snprintf(path, sizeof path, "datasets/cases/%s.txt", op->name);
    return opc_read_case_file(opc_test_path(path), visit, context);
}

static opc_status cover(void *context, const opc_case *c)
{
    coverage *all = context;
    for (int i = 0; i < all->count && c->op == all->op; i++)
        all->covered[i] |= all->classes[i]->holds(c);
    return c->op == all->op ? OPC_OK : opc_fail("the case is in the wrong list");
}

/* The classes that only `full` holds are too large to store. */
START_TEST(a_list_covers_its_edge_classes)
{
    coverage all = {.op = opc_ops[_i]};
    all.count = opc_edge_classes(all.op, all.classes);
    ck_assert_ok(read_list(all.op, cover, &all));
    for (int i = 0; i < all.count; i++)
        ck_assert_msg(all.covered[i] || all.classes[i]->level == OPC_FULL,
                      "datasets/cases/%s.txt has no case of the class %s", all.op->name,
                      all.classes[i]->name);
}
END_TEST

START_TEST(all_lists_fit_in_50_mb)
{
    opc_golden_size size = {0};
    for (int i = 0; i < OPC_OPS; i++)
        ck_assert_ok(read_list(opc_ops[i], opc_golden_measure, &size));
    ck_assert_double_lt(size.most, 50e6);
}
END_TEST

OPC_TESTS(curated)
{
    tcase_add_loop_test(tests, a_list_covers_its_edge_classes, 0, OPC_OPS);
    tcase_add_test(tests, all_lists_fit_in_50_mb);
}
