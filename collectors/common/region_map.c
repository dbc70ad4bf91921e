#include "collectors/common/region_map.h"

#include "collectors/common/bitmap.h"
#include "runtime/memory.h"

unsigned region_shift_for(size_t heap_bytes, size_t regions, unsigned min_shift,
                          unsigned max_shift) {
  unsigned shift = min_shift;
  while (shift < max_shift && heap_bytes >> (shift + 1) >= regions) shift++;
  return shift;
}

static size_t padded_count(const region_map *map) {
  return gc_align_up(map->count, WORD_BITS);
}

void region_map_init(region_map *map, size_t count) {
  *map = (region_map){.count = count, .lowest_free = count};
  map->free_bits = table_new(padded_count(map) / 8);
}

void region_map_destroy(region_map *map) {
  table_free(map->free_bits, padded_count(map) / 8);
  *map = (region_map){0};
}

bool region_map_is_free(const region_map *map, size_t index) {
  return bitmap_test(map->free_bits, index);
}

size_t region_map_find(region_map *map, size_t length) {
  if (length > map->free_count) return NO_REGION;
  size_t end = padded_count(map), found = NO_REGION;
  map->lowest_free = bitmap_find(map->free_bits, map->lowest_free, end, true);
  if (length == 1) return map->lowest_free;
  for (size_t run = map->lowest_free; run < end;) {
    size_t run_end = bitmap_find(map->free_bits, run, end, false);
    if (run_end - run >= length) found = run_end - length;
    run = bitmap_find(map->free_bits, run_end, end, true);
  }
  return found;
}

void region_map_take_at(region_map *map, size_t index) {
  map->free_bits[index / WORD_BITS] &= ~((uint64_t)1 << index % WORD_BITS);
  map->free_count--;
}

size_t region_map_take(region_map *map, size_t length) {
  size_t first = region_map_find(map, length);
  for (size_t i = 0; first != NO_REGION && i < length; i++) region_map_take_at(map, first + i);
  return first;
}

void region_map_release(region_map *map, size_t first, size_t length) {
  bitmap_set_run(map->free_bits, first, length, true);
  map->free_count += length;
  if (first < map->lowest_free) map->lowest_free = first;
}
