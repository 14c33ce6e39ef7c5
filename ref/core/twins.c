#include "ref/core/twins.h"

#include "ref/core/op.h"

typedef struct {
    const opc_case *c;
    opc_case *twin;
    int count;
} twin_list;

/* Leaves out a twin that the op refuses. */
static void add(twin_list *list, opc_case keys, opc_fill_kind fill)
{
    char line[OPC_MAX_LINE + 2];
    opc_text text = opc_text_over(line, sizeof line);
    keys.fill = fill;
    opc_text_add_case(&text, &keys);
    opc_case *twin = &list->twin[list->count];
    bool is_new = opc_case_read(line, twin) == OPC_OK && strcmp(twin->id, list->c->id) != 0;
    for (int i = 0; i < list->count && is_new; i++)
        is_new = strcmp(twin->id, list->twin[i].id) != 0;
    list->count += is_new;
}

int opc_twins_of(const opc_case *c, opc_twin_mode mode, opc_case twins[OPC_MAX_TWINS])
{
    twin_list list = {c, twins, 0};
    opc_case bare = *c;
    if (mode == OPC_ANY_OUTPUT) {
        bare.post.count = 0;
        bare.dst_type = c->integer ? OPC_S32 : OPC_F32;
    }
    if (c->sums) {
        add(&list, bare, OPC_EXACT);
        add(&list, bare, OPC_SPARSE);
    }
    return list.count;
}
