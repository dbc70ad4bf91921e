// A hash trie: a map from byte strings to pointers that lives in an arena and never needs to grow.
// Each level of the trie branches on two more bits of the key's hash. A null pointer is an empty
// map.
#ifndef SCHEME_TRIE_H
#define SCHEME_TRIE_H

#include "workloads/scheme/text/arena.h"

#include <stdint.h>

typedef struct trie trie;

// The value for the key, or null.
void *trie_find(const trie *map, const void *key, size_t key_bytes);

// Where the value for the key is kept. A new key is copied, and its value is null.
void **trie_place(trie **map, arena *memory, const void *key, size_t key_bytes);

// FNV-1a. Start from HASH_START, or go on from an earlier result.
#define HASH_START UINT64_C(0xCBF29CE484222325)
static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count) {
  for (size_t i = 0; i < count; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001B3;
  return hash;
}

#endif
