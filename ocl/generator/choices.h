/*
 * A generated kernel's line is "generated" and then its choices, each a word or name=value, as in
 * "generated lanes=12 sum=tree_doubling early_exit loop=goto seed=7". The line "generated" alone is
 * the plainest kernel, and any choice can be dropped from any line. `seed` decides where in the
 * kernel the choices apply.
 */
#ifndef OPC_CHOICES_H
#define OPC_CHOICES_H

#include "ocl/generator/tree.h"

#define OPC_MAX_CHOICES 96

typedef struct {
    /* For each row of opc_choice_table: 0 if it is not chosen, else 1 + its value's place. */
    uint8_t value[OPC_MAX_CHOICES];
    uint32_t seed;
} opc_choices;

typedef struct opc_builder opc_builder;

typedef struct {
    const char *family, *name;
    const char *const *values; /* ended by NULL; or NULL, for a choice that is a word */
    int percent;               /* of random kernels, among those that meet its precondition */
    int most;                  /* of the sites that its rewrite changes; 0 for all */
    /* Optional. It sees its own choice and those above it in the table. */
    bool (*precondition)(const opc_choices *choices, const opc_case *c);
    /* A choice without these two is heeded while the op is lowered. */
    bool (*is_site)(const opc_builder *b, opc_ref node);
    void (*rewrite)(opc_builder *b, opc_ref site);
} opc_choice_row;

/* Ended by a row of zeros. Rewrites are applied in this order. */
extern const opc_choice_row opc_choice_table[];

/* What some values ask of a kernel or a device. Ended by a row of zeros. */
typedef struct {
    const char *name, *value; /* how the value starts; NULL for any */
    bool together;            /* all work-items of a group must reach the kernel's barriers */
    unsigned capabilities;
} opc_choice_need;

extern const opc_choice_need opc_choice_needs[];

/* Takes the words in any order and letter case. */
opc_status opc_choices_read(const char *line, opc_choices *choices);
void opc_text_add_choices_line(opc_text *text, const opc_choices *choices);

/* Drops the choices whose preconditions this case, or the other choices, do not meet. */
void opc_choices_settle(opc_choices *choices, const opc_case *c);

/* The same, after dropping those that need more than these capabilities. */
void opc_choices_fit(opc_choices *choices, const opc_case *c, unsigned capabilities);

/* The sum of the choices' needs. */
opc_choice_need opc_choices_need(const opc_choices *choices);

/* A choice's value, "" for a word, or NULL if it is not chosen. */
const char *opc_chosen(const opc_choices *choices, const char *name);
bool opc_chose(const opc_choices *choices, const char *name, const char *value);
int opc_chosen_number(const opc_choices *choices, const char *name, int otherwise);

/* Whether a choice's value starts with these letters. */
bool opc_chose_kind(const opc_choices *choices, const char *name, const char *start);

/* Names a random stream. */
uint64_t opc_stream_of(const char *name);

#endif
