/* The evaluator's memory: bounds, alignment, types, unset bytes and races. */
#include <stdlib.h>

#include "ocl/generator/evaluator/machine.h"

/* Bytes that the host or a char has written may be read as anything. */
#define ANY_TYPE OPC_C_UCHAR

void opc_object_make(opc_evaluator *e, opc_object *object, opc_object like, bool writable)
{
    size_t bytes = like.size * (like.space == OPC_PRIVATE ? (size_t)e->most_items : 1);
    *object = like;
    object->bytes = opc_evaluator_alloc(e, bytes, 1);
    if (writable)
        object->type = opc_evaluator_alloc(e, bytes, 1);
    if (writable && like.space != OPC_PRIVATE)
        object->visits = opc_evaluator_alloc(e, bytes, sizeof *object->visits);
}

void opc_object_release(opc_object *object)
{
    free(object->bytes);
    free(object->type);
    free(object->visits);
    *object = (opc_object){0};
}

void opc_object_fill(opc_object *object, const void *bytes)
{
    memmove(object->bytes, bytes, object->size);
    if (object->type)
        memset(object->type, ANY_TYPE, object->size);
}

opc_cell opc_pointer_add(opc_evaluator *e, opc_cell pointer, opc_cell count, size_t size)
{
    const opc_object *object = &e->object[pointer >> 32];
    int64_t offset = (int32_t)pointer + (int32_t)count * (int64_t)size;
    if ((opc_cell)(int32_t)count != count || offset < 0 || offset > (int64_t)object->size)
        opc_refuse_kernel(e, OPC_STRAY_ACCESS, "a pointer leaves %s", object->name);
    return opc_pointer((int)(pointer >> 32), offset);
}

/* Signed and unsigned may alias. A half is kept in a ushort by kernels that lack cl_khr_fp16. */
static uint8_t alias_class(opc_scalar scalar)
{
    return (uint8_t)(scalar == OPC_C_HALF ? OPC_C_USHORT : scalar + opc_is_signed(scalar));
}

/* Whether nothing orders an earlier visit before one by `item` now. */
static bool is_concurrent(const opc_evaluator *e, const opc_object *object, opc_visit visit,
                          int item)
{
    if (visit.time < e->group_time)
        return object->space == OPC_GLOBAL && visit.time >= e->launch_time;
    return visit.time >= e->fence_time[object->space] && (visit.who != item || item == OPC_SEVERAL);
}

/* What all work-items copy together and wait for, none races with later. */
static void visit(opc_evaluator *e, opc_object *object, size_t byte, opc_touch touch, int item)
{
    opc_visit *visits = object->visits[byte], *own = &visits[touch];
    for (opc_touch earlier = OPC_READING; earlier < OPC_TOUCHES; earlier++)
        if ((earlier != touch || touch == OPC_WRITING) &&
            is_concurrent(e, object, visits[earlier], item))
            opc_refuse_kernel(e, OPC_RACE, "work-items race for byte %zu of %s", byte,
                              object->name);
    if (is_concurrent(e, object, *own, item))
        own->who = OPC_SEVERAL;
    else if (item != OPC_SEVERAL || object->space == OPC_GLOBAL)
        *own = (opc_visit){e->clock, item};
}

static void access_component(opc_evaluator *e, opc_touch touch, bool writes, int item,
                             opc_cell pointer, opc_scalar scalar, opc_cell *x)
{
    opc_object *object = &e->object[pointer >> 32];
    size_t offset = (size_t)(int32_t)pointer, size = (size_t)opc_scalar_size(scalar);
    if (offset > object->size || offset + size > object->size || (writes && !object->type))
        opc_refuse_kernel(e, OPC_STRAY_ACCESS, "a stray %s at byte %d of %s",
                          writes ? "write" : "read", (int32_t)pointer, object->name);
    if (object->space == OPC_PRIVATE)
        offset += (size_t)item * object->size;
    uint8_t class = alias_class(scalar);
    for (size_t byte = offset; object->type && byte < offset + size; byte++) {
        uint8_t *type = &object->type[byte];
        if (object->visits)
            visit(e, object, byte, touch, item);
        if (writes)
            *type = class;
        else if (!*type)
            opc_refuse_kernel(e, OPC_UNSET, "byte %d of %s is read before it is set",
                              (int32_t)pointer, object->name);
        else if (*type != class && *type != ANY_TYPE && class != ANY_TYPE)
            opc_refuse_kernel(e, OPC_ALIASED, "%s is written as %s and read as %s", object->name,
                              opc_scalar_names[*type], opc_scalar_names[scalar]);
    }
    if (writes)
        opc_cell_store(scalar, object->bytes + offset, *x);
    else
        *x = opc_cell_load(scalar, object->bytes + offset);
}

void opc_check_alignment(opc_evaluator *e, opc_cell pointer, size_t alignment)
{
    const opc_object *object = &e->object[pointer >> 32];
    if (pointer & (alignment - 1) || object->alignment < alignment)
        opc_refuse_kernel(e, OPC_UNALIGNED, "byte %d of %s is not aligned to %zu", (int32_t)pointer,
                          object->name, alignment);
}

void opc_access_memory(opc_evaluator *e, opc_touch touch, int item, opc_cell pointer,
                       opc_ctype type, bool whole, opc_cell *value)
{
    size_t size = (size_t)opc_scalar_size(type.scalar);
    opc_check_alignment(e, pointer, whole ? opc_ctype_alignment(e->tree, type) : size);
    if (type.scalar != OPC_C_STRUCT) {
        for (size_t i = 0; i < type.width; i++)
            access_component(e, touch, touch == OPC_WRITING, item, pointer + i * size, type.scalar,
                             &value[i]);
        return;
    }
    const opc_struct *s = &e->tree->structure[type.width];
    for (int i = 0; i < s->count; i++) {
        opc_access_memory(e, touch, item, pointer + opc_member_offset(e->tree, type.width, i),
                          s->member[i].type, true, value);
        value += opc_cells_of(e->tree, s->member[i].type);
    }
}

static void act_atomically(opc_evaluator *e, const opc_node *n, int item, const opc_cell x[3],
                           opc_cell *old)
{
    static const uint8_t operations[OPC_OPERATIONS] = {[OPC_FN_ATOMIC_ADD] = OPC_FN_ADD,
                                                       [OPC_FN_ATOMIC_SUB] = OPC_FN_SUB,
                                                       [OPC_FN_ATOMIC_MIN] = OPC_FN_MIN,
                                                       [OPC_FN_ATOMIC_MAX] = OPC_FN_MAX,
                                                       [OPC_FN_ATOMIC_OR] = OPC_FN_OR};
    opc_access_memory(e, OPC_ATOMICALLY, item, x[0], n->type, true, old);
    opc_cell new = n->operation != OPC_FN_ATOMIC_CMPXCHG ? x[1] : *old == x[1] ? x[2] : *old;
    opc_node step = {.operation = operations[n->operation], .type = n->type};
    if (step.operation)
        opc_heed(e, &step, opc_calculate(&step, n->type.scalar, (opc_cell[3]){*old, x[1]}, &new));
    access_component(e, OPC_ATOMICALLY, true, item, x[0], n->type.scalar, &new);
}

/* An image's value is the number of its argument. */
static void read_pixel(opc_evaluator *e, const opc_node *n, opc_cell image, const opc_cell *at,
                       opc_cell *pixel)
{
    const opc_argument *a = &e->tree->argument[image];
    opc_type type = e->plan->buffer[a->buffer].type;
    size_t size[2];
    opc_image_size(e->plan, a, size);
    opc_cell y = a->kind == OPC_ARG_IMAGE_2D ? at[1] : 0;
    bool inside = at[0] < size[0] && y < size[1];
    if (!inside && !n->value)
        opc_refuse_kernel(e, OPC_STRAY_ACCESS, "a read outside the image %s",
                          e->object[a->buffer].name);
    for (size_t i = 0; i < 4; i++) {
        double x = i == 3 && a->channels < 4;
        if (inside && i < a->channels) {
            uint32_t bits = opc_load_bits(type, e->object[a->buffer].bytes,
                                          (int64_t)((y * size[0] + at[0]) * a->channels + i));
            x = type == OPC_BF16 ? bits : opc_decode(type, bits);
        }
        pixel[i] =
            opc_is_real(n->type.scalar) ? opc_bits_from_float((float)x) : (opc_cell)(int64_t)x;
    }
}

/* vload and vstore, of any type. `data` is the value that they give or take. */
static void move_vectors(opc_evaluator *e, const opc_node *n, opc_items items, opc_cell *const x[3],
                         opc_cell *value)
{
    bool stores = opc_operations[n->operation].class == OPC_WRITES;
    opc_ctype type = stores ? e->tree->node[n->child].type : n->type;
    opc_cell *data = stores ? x[0] : value;
    if (n->operation == OPC_FN_VLOAD_HALF || n->operation == OPC_FN_VSTORE_HALF)
        type.scalar = OPC_C_HALF;
    size_t size = (size_t)opc_scalar_size(type.scalar) * type.width;
    OPC_EACH_ITEM (items, i)
        opc_access_memory(e, stores ? OPC_WRITING : OPC_READING, items.item[i],
                          opc_pointer_add(e, x[1 + stores][i], x[stores][i], size), type, false,
                          data + i * type.width);
}

void opc_use_memory(opc_evaluator *e, const opc_node *n, opc_items items, opc_cell *const x[3],
                    opc_cell *value)
{
    if (opc_operations[n->operation].class == OPC_ATOMIC) {
        OPC_EACH_ITEM (items, turn) {
            int i = e->machine.backwards ? items.count - 1 - turn : turn;
            act_atomically(e, n, items.item[i], (opc_cell[3]){x[0][i], x[1][i], x[2] ? x[2][i] : 0},
                           &value[i]);
        }
        e->evaluation->depends_on_machine = true;
    } else if (n->operation == OPC_FN_READ_IMAGE) {
        int width = e->tree->node[e->tree->node[n->child].next].type.width;
        OPC_EACH_ITEM (items, i)
            read_pixel(e, n, x[0][i], x[1] + i * width, value + 4 * i);
    } else if (n->operation != OPC_FN_MEM_FENCE) {
        move_vectors(e, n, items, x, value);
    }
}
