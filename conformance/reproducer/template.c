#include "conformance/reproducer/template.h"

#include "conformance/plan/files.h"

static bool has_tag(const char *tags, const char *tag)
{
    char word[40];
    snprintf(word, sizeof word, " %s ", tag);
    return strstr(tags, word);
}

void opc_write_template(FILE *out, const char *name, const char *tags,
                        const opc_template_part *parts, const opc_reproduction *what)
{
    unsigned off = 0; /* a bit for each open "//if", the innermost lowest: set if it leaves out */
    for (const char *line = opc_files_text(&(opc_files){0}, name); *line;) {
        size_t length = strcspn(line, "\n") + 1;
        char word[32];
        if (sscanf(line, "//if %31s", word) == 1) {
            off = off << 1 | !has_tag(tags, word);
        } else if (!strncmp(line, "//else\n", length)) {
            off ^= 1;
        } else if (!strncmp(line, "//end\n", length)) {
            off >>= 1;
        } else if (!off && sscanf(line, "//write %31s", word) == 1) {
            for (const opc_template_part *part = parts; part->name; part++)
                if (!strcmp(part->name, word))
                    part->write(out, what);
        } else if (!off) {
            fwrite(line, 1, length, out);
        }
        line += length;
    }
}
