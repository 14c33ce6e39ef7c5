/* Help that comes from the tables: commands, ops and their keys, post-ops and networks. */
#include "tools/cli/command.h"

void opc_print_overview(FILE *out)
{
    fputs("Usage: opcert COMMAND [OPTION...]\n"
          "Check that OpenCL drivers run neural-network kernels correctly.\n\nCommands:\n",
          out);
    for (const opc_command *command = opc_commands; command->name; command++)
        fprintf(out, "  %-13s %s\n", command->name, command->summary);
    fputs("\nOps:\n", out);
    for (int i = 0; i < OPC_OPS; i++)
        fprintf(out, "  %-13s %s\n", opc_ops[i]->name, opc_ops[i]->summary);
    fputs("\nExamples:\n"
          "  opcert run                     a quick check of every device\n"
          "  opcert run --help              a command's options\n"
          "  opcert help conv               an op's keys and kernel variants\n"
          "  opcert help post               the post-ops\n"
          "  opcert help networks           the names that --network takes\n",
          out);
}

static void print_key(const opc_key *key)
{
    printf("  %-11s %s", key->name, key->help);
    if (key->choices) {
        char buffer[256];
        opc_text choices = opc_text_over(buffer, sizeof buffer);
        opc_text_add_choices(&choices, key, " ");
        printf("\n%14s%s", "", buffer);
    }
    if (key->follows)
        printf(" (default: as %s)\n", key->follows);
    else if (key->fallback)
        printf(" (default: %s)\n", key->fallback);
    else
        puts(" (required)");
}

static void print_variant(const opc_variant *variant)
{
    printf("  %-13s %s\n", variant->name, variant->cases);
    for (const opc_parameter *row = variant->parameters; row && row->name; row++) {
        printf("%16s%s=%d", "", row->name, row->values[0]);
        for (const int *value = row->values + 1; *value; value++)
            printf("|%d", *value);
        putchar('\n');
    }
}

static void print_op(const opc_op *op)
{
    printf("%s: %s\n\nKeys:\n", op->name, op->summary);
    const opc_key *keys[OPC_MAX_KEYS];
    for (int i = 0, count = opc_keys_of(op, keys); i < count; i++)
        print_key(keys[i]);
    puts("\nKernel variants, and the cases that they take:");
    for (const opc_variant *const *variant = opc_variants_of(op); *variant; variant++)
        print_variant(*variant);
    printf("\nExample:\n  opcert run '%s'\n", op->example);
}

static void print_posts(void)
{
    puts("post= takes steps joined by commas. x is the running value, and t an element of the "
         "step's\n"
         "f32 tensor, whose SCOPE is scalar, channel or full.\n");
    for (int i = 0; i < opc_post_count; i++) {
        const opc_post_info *info = &opc_posts[i];
        char name[32];
        snprintf(name, sizeof name, "%s%.*s%s", info->name, 2 * info->parameters, ":A:B",
                 info->form == OPC_POST_TENSOR ? ":SCOPE" : "");
        printf("  %-14s %s%s\n", name, info->textbook ? info->textbook : info->formula,
               info->form == OPC_POST_SUM      ? ", where t is what the output held before"
               : info->form == OPC_POST_NARROW ? ", converted to dst_type"
                                               : "");
    }
    puts("\nExample:\n  opcert eval 'convert src=2x4 dst_type=s8 post=mul:channel,scale:100,relu'");
}

int opc_help_command(int argc, char **argv)
{
    const char *topic = argc > 1 ? argv[1] : "help";
    const opc_command *command = opc_command_find(topic);
    const opc_op *op;
    if (!strcmp(topic, "--help") || (command && command->run == opc_help_command)) {
        opc_print_overview(stdout);
    } else if (command) {
        return opc_command_run(command, 2, (char *[]){"", "--help"});
    } else if (!strcasecmp(topic, "post")) {
        print_posts();
    } else if (!strcasecmp(topic, "networks")) {
        for (const char *const *name = opc_networks; *name; name++)
            puts(*name);
    } else if (opc_op_find(topic, &op) == OPC_OK) {
        print_op(op);
    } else {
        opc_set_error("no help on '%s': the topics are the commands, the ops, post and networks",
                      topic);
        return opc_refuse();
    }
    return OPC_EXIT_PASS;
}
