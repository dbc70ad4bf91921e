#include "workloads/scheme/text/trie.h"

#include <stdbool.h>
#include <string.h>

struct trie {
  trie *children[4];
  void *value;
  size_t key_bytes;
  char key[];
};

// The link to the key's node, or the null link where that node would go.
static trie **search(trie **link, const void *key, size_t key_bytes) {
  // The last bytes of a key hardly reach the high bits of its hash, until this multiplication.
  uint64_t hash = hash_bytes(HASH_START, key, key_bytes) * 0x9E3779B97F4A7C15;
  for (; *link; hash <<= 2) {
    if ((*link)->key_bytes == key_bytes && memcmp((*link)->key, key, key_bytes) == 0) break;
    link = &(*link)->children[hash >> 62];
  }
  return link;
}

void *trie_find(const trie *map, const void *key, size_t key_bytes) {
  trie *root = (trie *)map;
  const trie *found = *search(&root, key, key_bytes);
  return found ? found->value : NULL;
}

void **trie_place(trie **map, arena *memory, const void *key, size_t key_bytes) {
  trie **link = search(map, key, key_bytes);
  if (!*link) {
    *link = arena_take(memory, sizeof(trie) + key_bytes);
    (*link)->key_bytes = key_bytes;
    memcpy((*link)->key, key, key_bytes);
  }
  return &(*link)->value;
}
