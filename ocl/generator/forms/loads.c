/* A kernel's buffers, and the many ways to read an element of one. */
#include "ocl/generator/forms.h"

#define IMAGE_WIDTH 4 /* pixels of four elements, so that padded inputs are whole rows */

opc_scalar opc_storage_of(opc_type type)
{
    static const opc_scalar scalars[OPC_TYPES] = {
        [OPC_F32] = OPC_C_FLOAT, [OPC_F16] = OPC_C_USHORT, [OPC_BF16] = OPC_C_USHORT,
        [OPC_S32] = OPC_C_INT,   [OPC_S8] = OPC_C_CHAR,    [OPC_U8] = OPC_C_UCHAR};
    return scalars[type];
}

int opc_add_extra_buffer(opc_builder *b, const char *name, opc_type type, int64_t elements,
                         bool is_scratch)
{
    opc_tree *tree = b->tree;
    int i = 0;
    while (i < tree->extra_count && strcmp(tree->extra[i].name, name) != 0)
        i++;
    tree->extra_count += i == tree->extra_count;
    tree->extra[i] = (opc_extra_buffer){.type = type, elements, is_scratch};
    snprintf(tree->extra[i].name, sizeof tree->extra[i].name, "%s", name);
    return 1 + b->c->inputs + i;
}

int64_t opc_padded_elements(const opc_tree *tree, const opc_tensor *input)
{
    return opc_round_up(opc_geometry_of(input).elements, opc_max(tree->input_multiple, 1));
}

static opc_ref find_buffer(opc_builder *b, int buffer, opc_variable like, opc_argument whole)
{
    const opc_case *c = b->c;
    const char *own = !buffer               ? "dst"
                      : buffer <= c->inputs ? c->input[buffer - 1].name
                                            : b->tree->extra[buffer - 1 - c->inputs].name;
    char name[16], part[24];
    snprintf(name, sizeof name, "%s", own);
    for (int i = 0; i < OPC_PRIMITIVES; i++) /* an input must not hide a built-in function */
        if (!strcmp(opc_primitives[i].name, own))
            snprintf(name, sizeof name, "%.8s_table", own);
    opc_ref found = opc_find_variable(b, name);
    whole.buffer = buffer;
    if (found || !CHOSEN("offsets") || like.type.pointer != OPC_GLOBAL)
        return found ? found : opc_add_argument(b, name, like, whole);

    opc_variable bytes = like,
                 start = {.type = CHOSE("offsets", "uint") ? TYPE(UINT) : TYPE(ULONG)};
    bytes.type = (opc_ctype){OPC_C_UCHAR, 1, OPC_GLOBAL};
    snprintf(part, sizeof part, "%s_all", name);
    opc_ref all =
        opc_add_argument(b, part, bytes, (opc_argument){OPC_ARG_MEMORY, .buffer = buffer});
    snprintf(part, sizeof part, "%s_at", name);
    opc_ref at = opc_add_argument(
        b, part, start,
        (opc_argument){OPC_ARG_START, buffer, .bytes = opc_ctype_size(b->tree, start.type)});
    opc_ref pointer = opc_new_variable(b, name, like);
    opc_prepend(b, opc_statement(b, OPC_NODE_DECLARE, NODE(pointer)->value,
                                 OP_TO(like.type, CAST, OP(ADD, all, at))));
    return pointer;
}

opc_ref opc_buffer_pointer(opc_builder *b, int buffer, opc_ctype element)
{
    bool is_input = buffer && buffer <= b->c->inputs;
    element.pointer = buffer == 1 && CHOSE("view", "constant") ? OPC_CONSTANT : OPC_GLOBAL;
    opc_variable like = {.type = element, .is_const = is_input && element.pointer == OPC_GLOBAL};
    return opc_point_as(b, element,
                        find_buffer(b, buffer, like, (opc_argument){.kind = OPC_ARG_SUB_BUFFER}));
}

opc_ref opc_offset_in(opc_builder *b, const opc_tensor *tensor, const opc_ref *at)
{
    const char *name = tensor == &b->c->dst ? "dst" : tensor->name;
    opc_geometry g = opc_geometry_of(tensor);
    bool dense = opc_is_dense(tensor),
         is_job = dense && opc_same_shape(&tensor->shape, &b->work.shape);
    for (int axis = 0; is_job && axis < tensor->shape.rank; axis++)
        is_job = opc_same_expression(b->tree, at[axis], b->work.at[axis]);
    if (is_job && opc_elements(&tensor->shape) > 1)
        return b->work.job;
    opc_ref offset = opc_size(b, g.origin, "%.7s_origin", name);
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        if (dense) {
            offset = opc_is_literal(b, offset, 0)
                         ? at[axis]
                         : OP(ADD,
                              TIMES(offset, opc_size(b, tensor->shape.dim[axis], "%.7s_size%d",
                                                     name, axis)),
                              at[axis]);
            continue;
        }
        opc_ref block = INT(axis == 0 ? g.n_block : axis == 1 ? g.c_block : 1);
        opc_ref pitch = opc_size(b, g.pitch[opc_geometry_axis(tensor->shape.rank, axis)],
                                 "%.7s_pitch%d", name, axis);
        offset = OP(ADD, offset, TIMES(OVER(at[axis], block), pitch));
        offset = OP(ADD, offset, TIMES(MODULO(at[axis], block), INT(axis ? 1 : g.c_block)));
    }
    return offset;
}

/* From an element as it is stored, unless it is f16. */
static opc_ref decode(opc_builder *b, opc_type type, opc_ref stored)
{
    if (type == OPC_BF16) {
        opc_ref bits = CAST(UINT, stored);
        return AS(FLOAT, OP(SHL, bits, LIKE(bits, 16)));
    }
    return opc_is_integer(type) ? CAST(INT, stored) : stored;
}

opc_ref opc_read_stored(opc_builder *b, opc_type type, opc_ref pointer, opc_ref offset)
{
    if (type == OPC_F16)
        return OP_TO(TYPE(FLOAT), VLOAD_HALF, offset, opc_point_as(b, TYPE(HALF), pointer));
    return decode(b, type, opc_with_role(b, OPC_ROLE_LOAD, AT(pointer, offset)));
}

/* The component or member number `which` of something that has `count`. */
static opc_ref pick(opc_builder *b, opc_ref whole, opc_ref which, int count)
{
    opc_ref result = 0;
    for (int i = count; i--;) {
        opc_ref one = NODE(whole)->type.scalar == OPC_C_STRUCT ? opc_member_of(b, whole, i)
                                                               : opc_components(b, whole, i, 1, 1);
        result = result ? OP(CHOOSE, OP(EQ, which, INT(i)), one, result) : one;
    }
    return result;
}

static opc_ref read_image(opc_builder *b, int buffer, opc_type type, opc_ref offset)
{
    bool flat = CHOSE("view", "image_1d");
    opc_ref image =
        find_buffer(b, buffer, (opc_variable){.type = flat ? TYPE(IMAGE_1D) : TYPE(IMAGE_2D)},
                    (opc_argument){flat ? OPC_ARG_IMAGE_BUFFER : OPC_ARG_IMAGE_2D, .channels = 4,
                                   .width = IMAGE_WIDTH});
    opc_ref pixel = OVER(offset, INT(4));
    if (!flat)
        pixel = opc_vector(
            b, 2, (opc_ref[]){MODULO(pixel, INT(IMAGE_WIDTH)), OVER(pixel, INT(IMAGE_WIDTH))});
    opc_scalar scalar = type == OPC_U8 || type == OPC_BF16 ? OPC_C_UINT
                        : opc_is_integer(type)             ? OPC_C_INT
                                                           : OPC_C_FLOAT;
    opc_ref four = OP_TO(opc_vector_type(scalar, 4), READ_IMAGE, image, pixel);
    if (CHOSE("view", "image_sampled")) {
        opc_ref outside =
            opc_vector(b, 2, (opc_ref[]){INT(b->choices->seed % 2 ? -1 : IMAGE_WIDTH), INT(0)});
        opc_ref border = OP_TO(NODE(four)->type, READ_IMAGE, image, outside);
        NODE(four)->value = NODE(border)->value = 1;
        four = OP(ADD, four, border);
    }
    opc_ref turned = OP(SHUFFLE, four, opc_splat(b, 4, CAST(UINT, offset)));
    return decode(b, type, opc_components(b, turned, 0, 1, 1));
}

/* A struct of like members that the buffer is an array of. The seed picks how many. */
static opc_ctype record_of(opc_builder *b, opc_scalar scalar)
{
    opc_struct record = {"record",
                         .count = CHOSE("view", "struct_bytes") ? 2 << b->choices->seed % 3 : 2};
    for (int i = 0; i < b->tree->struct_count; i++)
        if (b->tree->structure[i].member->type.scalar == scalar)
            return opc_vector_type(OPC_C_STRUCT, i);
    for (int i = 0; i < record.count; i++) {
        record.member[i].name[0] = (char)('a' + i);
        record.member[i].type = opc_scalar_type(scalar);
    }
    return opc_new_struct(b, &record);
}

static opc_ref read_byte(opc_builder *b, int buffer, opc_ref at)
{
    if (CHOSE("view", "struct_bytes")) {
        opc_ctype record = record_of(b, OPC_C_UCHAR);
        opc_ref size = INT(b->tree->structure[record.width].count);
        opc_ref whole =
            opc_address(b, AT(opc_buffer_pointer(b, buffer, record), OVER(at, size)), OPC_GLOBAL);
        return CAST(UINT, AT(opc_point_as(b, TYPE(UCHAR), whole), MODULO(at, size)));
    }
    opc_ref byte = AT(opc_buffer_pointer(b, buffer, TYPE(UCHAR)), at);
    if (CHOSE("view", "nibbles"))
        byte = OP(ADD, OP(AND, byte, LIKE(byte, 15)),
                  OP(MUL, OP(SHR, byte, LIKE(byte, 4)), LIKE(byte, 16)));
    return CAST(UINT, byte);
}

/* An element's bits, out of wider or narrower pieces. */
static opc_ref read_bits(opc_builder *b, int buffer, int size, opc_ref offset)
{
    if (CHOSE("view", "words")) {
        opc_ref each = INT(4 / size),
                word = AT(opc_buffer_pointer(b, buffer, TYPE(UINT)), OVER(offset, each));
        return OP(SHR, word, CAST(UINT, TIMES(MODULO(offset, each), INT(8 * size))));
    }
    opc_ref bits = 0;
    for (int i = 0; i < size; i++) {
        opc_ref byte = read_byte(b, buffer, OP(ADD, TIMES(offset, INT(size)), INT(i)));
        bits = i ? OP(OR, bits, OP(SHL, byte, LIKE(byte, 8 * i))) : byte;
    }
    return bits;
}

static opc_ref read_viewed(opc_builder *b, int buffer, opc_type type, opc_ref offset)
{
    opc_scalar scalar = opc_storage_of(type);
    if (CHOSE("view", "vectors")) {
        opc_ref pairs = opc_buffer_pointer(b, buffer, opc_vector_type(scalar, 2));
        return pick(b, AT(pairs, OVER(offset, INT(2))), MODULO(offset, INT(2)), 2);
    }
    if (CHOSE("view", "struct_members")) {
        opc_ref pairs = opc_buffer_pointer(b, buffer, record_of(b, scalar));
        return pick(b, AT(pairs, OVER(offset, INT(2))), MODULO(offset, INT(2)), 2);
    }
    opc_ref bits = read_bits(b, buffer, opc_scalar_size(scalar), offset);
    return opc_scalar_size(scalar) == 4 ? OP_TO(opc_scalar_type(scalar), AS, bits)
                                        : opc_convert(b, scalar, bits);
}

opc_ref opc_load_offset(opc_builder *b, int input, opc_ref offset)
{
    opc_type type = b->c->input[input].type;
    int buffer = input ? 1 + input : b->source;
    if (!input && b->staged)
        return opc_read_stored(b, type, b->staged, offset);
    if (!input && opc_chose_kind(b->choices, "view", "image"))
        return read_image(b, buffer, type, opc_let(b, "at", offset));
    if (!input && type == OPC_F16 && CHOSE("view", "half"))
        return CAST(FLOAT, AT(opc_buffer_pointer(b, buffer, TYPE(HALF)), offset));
    if (!input && type != OPC_F16 && CHOSEN("view") && !CHOSE("view", "half") &&
        !CHOSE("view", "constant"))
        return decode(b, type, read_viewed(b, buffer, type, opc_let(b, "at", offset)));
    opc_ctype element = type == OPC_F16 ? TYPE(HALF) : opc_scalar_type(opc_storage_of(type));
    return opc_read_stored(b, type, opc_buffer_pointer(b, buffer, element), offset);
}

opc_ref opc_load_at(opc_builder *b, int input, const opc_ref *at)
{
    return opc_load_offset(b, input, opc_offset_in(b, &b->c->input[input], at));
}

opc_ref opc_load_or(opc_builder *b, int input, const opc_ref *at, opc_ref inside,
                    opc_ref (*change)(opc_builder *b, opc_ref x), double otherwise)
{
    opc_ref offset = opc_offset_in(b, &b->c->input[input], at);
    if (CHOSEN("padding") && !opc_is_literal(b, inside, 1)) {
        opc_ref last =
            opc_size(b, opc_geometry_of(&b->c->input[input]).elements - 1, "last%d", input);
        offset = CHOSE("padding", "clamp") ? OP(CLAMP, offset, INT(0), last)
                                           : OP(SELECT, INT(0), offset, inside);
    }
    opc_ref x = opc_load_offset(b, input, offset);
    x = change ? change(b, x) : x;
    if (CHOSEN("padding") && !opc_is_literal(b, inside, 1))
        return OP(SELECT, LIKE(x, otherwise), x, inside);
    return OP(CHOOSE, inside, x, LIKE(x, otherwise));
}

void opc_stage_input(opc_builder *b)
{
    if (!CHOSE("view", "local") && !CHOSE("view", "async"))
        return;
    opc_ctype element = opc_scalar_type(opc_storage_of(b->c->input[0].type));
    opc_ref from = opc_buffer_pointer(b, b->source, element);
    opc_ref count = opc_size(b, opc_geometry_of(&b->c->input[0]).elements, "staged_size");
    b->staged = opc_local_array(b, "staged", element, OPC_STAGED_ELEMENTS);
    if (CHOSE("view", "async")) {
        PUT(EFFECT, 0, OP(ASYNC_COPY, b->staged, from, count));
        return;
    }
    opc_ref i = opc_begin_count(b, "i", opc_place_in_group(b), count, opc_group_size(b), false);
    SET(AT(b->staged, i), opc_with_role(b, OPC_ROLE_LOAD, AT(from, i)));
    opc_end(b);
    opc_barrier(b, OPC_LOCAL_FENCE);
}

/* An identity may change the sign of a zero, which a copy must keep and a power may show. */
bool opc_has_whole_sources(const opc_case *c)
{
    for (int i = 0; i < c->post.count; i++)
        if (opc_post_is(&c->post.step[i], "pow"))
            return false;
    if (c->terms > 256 || (opc_case_only_copies(c) && !opc_is_integer(c->type)))
        return false;
    return c->fill == OPC_EXACT || (c->fill == OPC_UNIFORM && opc_size_of(c->type) == 1);
}

opc_ref opc_name_source(opc_builder *b, const char *name, opc_ref value)
{
    return opc_declare_as(b, opc_has_whole_sources(b->c) ? OPC_ROLE_WHOLE : OPC_ROLE_VALUE, name,
                          value);
}
