/* The keys of a case line. One table row drives a key's parsing, printing, help and reduction. */
#ifndef OPC_KEY_H
#define OPC_KEY_H

#include "ref/core/post.h"
#include "ref/core/tensor.h"

#define OPC_MAX_SOURCES 8

/* The largest stride, pad, dilation or halo: a product of two stays inside 64 bits. */
#define OPC_MAX_STEP INT32_MAX

typedef struct {
    int count;
    opc_shape item[OPC_MAX_SOURCES];
} opc_shapes;

typedef struct {
    int count;
    double item[OPC_MAX_SOURCES];
} opc_numbers;

/* Each kind names the C type of the field that holds the value. */
typedef enum {
    OPC_KEY_INT,      /* int64_t */
    OPC_KEY_SEED,     /* uint64_t */
    OPC_KEY_REAL,     /* double: an f32 value */
    OPC_KEY_CHOICE,   /* int, or an enum */
    OPC_KEY_SHAPE,    /* opc_shape; of rank 0 for "none", if the key has a fallback */
    OPC_KEY_SHAPES,   /* opc_shapes */
    OPC_KEY_SPATIAL,  /* opc_shape: a number for each spatial axis, or one for all */
    OPC_KEY_SPATIALS, /* opc_shapes: a list of those */
    OPC_KEY_NUMBERS,  /* opc_numbers */
    OPC_KEY_POST,     /* opc_chain */
} opc_key_kind;

typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order rows are read */
    const char *name;
    opc_key_kind kind;
    size_t offset; /* of the field, in opc_case */
    const char *help;
    /* The default: a value as text, or the name of the key to copy. A required key has neither. */
    const char *fallback, *follows;
    /* Choices, in the order of their numbers, ended by NULL. Other names follow after spaces. */
    const char *const *choices;
    int64_t min, max;  /* of an integer, or of each number of a spatial key */
    bool always_shown; /* in the canonical line, even when it has its default */
    /* Release 1.0 lacked it. The manifests of that release's ops list it only off its default. */
    bool added_later;
    /* Axes of input 0, as an integer or numbers, which move when reduction drops an axis. */
    bool names_axes;
    /*
     * For a list of numbers that is empty at its default: writes out what that stands for. Returns
     * whether the numbers are floats. Without it they are whole, and as given.
     */
    bool (*spell_out)(const opc_case *c, opc_numbers *list);
    /*
     * For an integer or a real whose default depends on other keys: that default. The fallback is
     * then "auto", which the field holds as OPC_AUTO or as a NaN. Read it with opc_key_number().
     */
    double (*derive)(const opc_case *c);
} opc_key;

#define OPC_AUTO (-1)

/* The value of an integer or a real key, with "auto" worked out. */
double opc_key_number(const opc_case *c, const opc_key *key);

/* `text` is lower case, and is cut up. */
opc_status opc_key_parse(const opc_key *key, char *text, void *field);
void opc_text_add_key(opc_text *text, const opc_key *key, const void *field);

/* The canonical name of each choice, joined by `separator`. */
void opc_text_add_choices(opc_text *text, const opc_key *key, const char *separator);

/* A spatial key's number for spatial axis `axis` of `axes`. A list lines up with the last axes. */
static inline int64_t opc_spatial(const opc_shape *value, int axes, int axis)
{
    return value->dim[value->rank == 1 ? 0 : value->rank - axes + axis];
}

/* Checks a spatial key's length against the tensor, and makes equal numbers one. */
opc_status opc_fit_spatial(const char *name, opc_shape *value, const opc_shape *tensor);

/* Checks that a key names axes of a tensor, none twice, and gives them as a set of bits. */
opc_status opc_axis_set(const char *name, const opc_numbers *axes, const char *tensor, int rank,
                        unsigned *set);

#endif
