/* A hash table from a check's key to a number. */
#ifndef OPC_MAP_H
#define OPC_MAP_H

#include "ref/core/base.h"

typedef struct {
    uint64_t key; /* 0 in a free slot */
    int64_t value;
} opc_map_slot;

/* A zeroed one is empty. */
typedef struct {
    opc_map_slot *slot;
    size_t slots, count;
} opc_map;

/* NULL if the key is absent. */
int64_t *opc_map_find(const opc_map *map, uint64_t key);

/* Adds the key with the value 0 if it is absent. NULL if memory has run out. */
int64_t *opc_map_add(opc_map *map, uint64_t key);

void opc_map_release(opc_map *map);

/*
 * For an array that only grows: `items` with room for item number `count`, moved if need be. NULL,
 * with `items` as it was, if memory has run out.
 */
void *opc_make_room(void *items, size_t count, size_t item_size);

#endif
