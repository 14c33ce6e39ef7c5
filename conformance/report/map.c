#include "conformance/report/map.h"

#include <stdlib.h>

static opc_map_slot *slot_for(const opc_map *map, uint64_t key)
{
    size_t i = key & (map->slots - 1);
    while (map->slot[i].key && map->slot[i].key != key)
        i = (i + 1) & (map->slots - 1);
    return &map->slot[i];
}

int64_t *opc_map_find(const opc_map *map, uint64_t key)
{
    opc_map_slot *slot = map->count ? slot_for(map, key) : NULL;
    return slot && slot->key ? &slot->value : NULL;
}

int64_t *opc_map_add(opc_map *map, uint64_t key)
{
    if (8 * map->count >= 7 * map->slots) {
        opc_map larger = {.slots = map->slots ? 2 * map->slots : 64, .count = map->count};
        if (!(larger.slot = calloc(larger.slots, sizeof *larger.slot)))
            return NULL;
        for (size_t i = 0; i < map->slots; i++)
            if (map->slot[i].key)
                *slot_for(&larger, map->slot[i].key) = map->slot[i];
        free(map->slot);
        *map = larger;
    }
    opc_map_slot *slot = slot_for(map, key);
    map->count += !slot->key;
    slot->key = key;
    return &slot->value;
}

void opc_map_release(opc_map *map)
{
    free(map->slot);
    *map = (opc_map){0};
}

void *opc_make_room(void *items, size_t count, size_t item_size)
{
    bool full = (count & (count - 1)) == 0;
    return full ? reallocarray(items, count ? 2 * count : 1, item_size) : items;
}
