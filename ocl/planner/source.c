/* The text of a stage's program. */
#include <ctype.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "ocl/planner/planner.h"

static void write_name(FILE *out, const char *prefix, const char *name, int number)
{
    fprintf(out, "#define %s%s", prefix, *prefix ? "_" : "");
    for (; *name; name++)
        fputc(toupper((unsigned char)*name), out);
    fprintf(out, " %d\n", number);
}

/* What the device still allows a program in constant memory. */
typedef struct {
    int64_t tables, bytes;
} constant_room;

static void write_lookup(FILE *out, const char *name, const int64_t *values, int count)
{
    fprintf(out, "index_t %s_entry(int i)\n{\n    return", name);
    for (int i = 0; i < count; i++)
        if (values[i])
            fprintf(out, " i == %d ? %" PRId64 " :", i, values[i]);
    fprintf(out, " 0;\n}\n#define %s(i) %s_entry(i)\n", name, name);
}

/* An embedded device may have room for only four tables, of 1 KiB in all. The rest become code. */
static void write_array(FILE *out, const opc_stage *stage, const opc_constant *array,
                        constant_room *room)
{
    const char *name = array->name;
    const int64_t *values = stage->table + array->first;
    int count = array->count, used = count, bytes = count * (stage->wide ? 8 : 4);
    if (room->tables < 1 || room->bytes < bytes) {
        write_lookup(out, name, values, count);
        return;
    }
    room->tables--;
    room->bytes -= bytes;
    while (used > 1 && !values[used - 1])
        used--;
    fprintf(out, "constant index_t %s_table[%d] = {", name, count);
    for (int i = 0; i < used; i++)
        fprintf(out, "%s%" PRId64, i ? ", " : "", values[i]);
    fprintf(out, "};\n#define %s(i) %s_table[i]\n", name, name);
}

static void write_constant(FILE *out, const opc_stage *stage, opc_build build,
                           const opc_constant *constant, constant_room *room)
{
    const char *name = constant->name;
    bool generic = build == OPC_GENERIC;
    switch (constant->kind) {
    case OPC_DEFINE: fprintf(out, "#define %s %" PRId64 "\n", name, constant->value); break;
    case OPC_SCALAR:
        if (generic)
            fprintf(out, "#define %s args[%d]\n", name, constant->first);
        else
            fprintf(out, "#define %s ((index_t)%" PRId64 ")\n", name,
                    stage->table[constant->first]);
        break;
    case OPC_ARRAY:
        if (generic)
            fprintf(out, "#define %s(i) args[%d + (i)]\n", name, constant->first);
        else
            write_array(out, stage, constant, room);
        break;
    case OPC_NAMES:
        for (int i = 0; constant->names[i]; i++)
            write_name(out, name, constant->names[i], i);
    }
}

/* Every check writes its program, and this part is the same in all. */
static char numbering[4096];

static void write_numbering(void)
{
    FILE *out = fmemopen(numbering, sizeof numbering, "w");
    if (!out)
        abort();
    for (int type = 0; type < OPC_TYPES; type++)
        write_name(out, "", opc_types[type].name, type);
    for (int kind = 0; kind < opc_post_count; kind++)
        write_name(out, "STEP", opc_posts[kind].name, kind);
    write_name(out, "PER", "channel", OPC_PER_CHANNEL);
    write_name(out, "PER", "element", OPC_PER_ELEMENT);
    fclose(out);
}

void opc_write_program(FILE *out, const opc_stage *stage, opc_build build, const opc_files *files)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, write_numbering);
    const char *index = stage->wide ? "long" : "int";
    fprintf(out, "typedef %s index_t;\ntypedef u%s uindex_t;\n", index, index);
    fputs(numbering, out);
    /* One table of 256 bytes is left to the kernel's own text. */
    constant_room room = {stage->limits->constant_arguments - 1,
                          (int64_t)stage->limits->constant_memory - 256};
    for (int i = 0; i < stage->constant_count; i++)
        write_constant(out, stage, build, &stage->constant[i], &room);
    for (int i = 0; i < stage->source_count; i++)
        fprintf(out, "\n#line 1 \"%s\"\n%s\n", stage->source[i],
                opc_files_text(files, stage->source[i]));
}
