/*
 * argp takes any unique start of an option's name, so a new option could make a script's
 * abbreviation ambiguous. An abbreviation keeps the meaning that it had in the first release that
 * took it.
 */
#include <stdio.h>

#include "tools/cli/command.h"

/* Each name ends in a space, after an = if the option takes a value. */
#define EVERY "help usage "
#define NARROWING "filter= max-memory= op= shard= "
#define SELECTION NARROWING "benchdnn= cases= level= network= seed= skip-unsupported "
#define DEVICES "build= build-options= device= icd= kernel-dir= timeout= variant= "

static const struct {
    const char *command, *action, *options;
} released[] = {
    {"devices", NULL, EVERY "icd= json "},
    {"list", NULL, EVERY SELECTION "ids "},
    {"run", NULL,
     EVERY SELECTION DEVICES
     "baseline= fail-fast golden= jobs= minutes= out= reduce-seconds= resume tap "},
    {"eval", NULL, EVERY DEVICES "input= max-memory= output= "},
    {"reduce", NULL, EVERY DEVICES "max-memory= out= seconds= "},
    {"report", NULL, EVERY "baseline= out= "},
    {"diff", NULL, EVERY},
    {"golden", "write", EVERY SELECTION "profile= "},
    {"golden", "verify", EVERY NARROWING},
    {"golden", "compare", EVERY NARROWING "baseline= out= tap "},
    {"bench", NULL, EVERY SELECTION DEVICES "json repeat= "},
};

/* The one option that starts with these characters, or NULL. */
static const char *only_match(const char *options, const char *start, size_t length)
{
    const char *found = NULL;
    int matches = 0;
    for (const char *name = options; *name; name = strchr(name, ' ') + 1) {
        if (strncmp(name, start, length) != 0)
            continue;
        if (strcspn(name, "= ") == length)
            return name;
        found = name;
        matches++;
    }
    return matches == 1 ? found : NULL;
}

static opc_status expand(const char *options, int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strncmp(argv[i], "--", 2) != 0)
            continue;
        const char *typed = argv[i] + 2, *value = strchrnul(typed, '=');
        const char *name = only_match(options, typed, (size_t)(value - typed));
        if (!name)
            continue;
        int length = (int)strcspn(name, "= ");
        /* The new word lives to the end of the program, as the others do. */
        if (length > value - typed && asprintf(&argv[i], "--%.*s%s", length, name, value) < 0)
            return opc_no_memory();
        i += name[length] == '=' && !*value;
    }
    return OPC_OK;
}

opc_status opc_expand_abbreviations(const char *command, int argc, char **argv)
{
    for (int i = 0; i < OPC_COUNT(released); i++)
        if (!strcmp(released[i].command, command) &&
            (!released[i].action || (argc > 1 && !strcmp(released[i].action, argv[1]))))
            return expand(released[i].options, argc, argv);
    return OPC_OK;
}
