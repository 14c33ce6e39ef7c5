/* The corpus is those embedded kernel files that are standalone kernels. */
#include "conformance/plan/standalone.h"

static bool is_standalone(const opc_embedded_file *file)
{
    return opc_is_kernel_file(file->name) && strstr(file->text, "//> output:");
}

static int name_length(const opc_embedded_file *file)
{
    return (int)strcspn(file->name, ".");
}

static const opc_embedded_file *find(const char *line)
{
    char variant[16], name[64], more;
    if (sscanf(line, "%15s %63s %c", variant, name, &more) != 2 ||
        strcasecmp(variant, "corpus") != 0)
        return NULL;
    for (const opc_embedded_file *file = opc_embedded_files; file->name; file++)
        if (name_length(file) == (int)strlen(name) &&
            !strncasecmp(file->name, name, strlen(name)) && is_standalone(file))
            return file;
    return NULL;
}

const char *opc_corpus_text(const opc_files *files, const char *line)
{
    const opc_embedded_file *file = find(line);
    return file ? opc_files_text(files, file->name) : NULL;
}

bool opc_corpus_next(int *place, char line[OPC_MAX_KERNEL_LINE + 1], opc_case *c)
{
    while (opc_embedded_files[*place].name) {
        const opc_embedded_file *file = &opc_embedded_files[(*place)++];
        if (is_standalone(file) && opc_standalone_case(file->text, c) == OPC_OK)
            return sprintf(line, "corpus %.*s", name_length(file), file->name) > 0;
    }
    return false;
}

static opc_status read_line(const char *line, const opc_case *c, opc_text *canonical)
{
    (void)c;
    const opc_embedded_file *file = find(line);
    if (!file)
        return opc_fail("it must name one kernel of the corpus, as in 'corpus long_loop'");
    opc_text_add(canonical, "corpus %.*s", name_length(file), file->name);
    return OPC_OK;
}

static opc_status provide(const opc_kernel *kernel, const opc_case *c,
                          const opc_plan_options *options, opc_plan *plan)
{
    return opc_standalone_plan(opc_corpus_text(options->files, kernel->line), c, kernel->build,
                               options, plan);
}

static bool is_a_kernels_case(const opc_case *c)
{
    char line[OPC_MAX_KERNEL_LINE + 1];
    opc_case own;
    for (int place = 0; c->op->is_identity && opc_corpus_next(&place, line, &own);)
        if (!strcmp(own.line, c->line))
            return true;
    return false;
}

const opc_variant opc_corpus_variant = {
    .name = "corpus",
    .cases = "the case that stands for each of its kernels",
    .takes = is_a_kernels_case,
    .tiles = opc_no_tiles,
    .read_line = read_line,
    .provide = provide,
};
