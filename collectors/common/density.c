#include "collectors/common/density.h"

size_t density_choose(const density_census *census, size_t free_bytes, compaction_costs costs) {
  double best_yield = (double)free_bytes / (costs.spent + 1);
  size_t best_count = 0, live_bytes = 0, regions = 0;
  for (size_t count = 1; count <= DENSITY_CLASSES; count++) {
    live_bytes += census->live_bytes[count - 1];
    regions += census->regions[count - 1];
    size_t needed = (live_bytes + census->region_bytes - 1) / census->region_bytes;
    double yield = (double)(free_bytes + (regions - needed) * census->region_bytes) /
                   (costs.spent + costs.fixed + costs.per_byte * (double)live_bytes + 1);
    if (yield <= best_yield) continue;
    best_yield = yield;
    best_count = count;
  }
  return best_count;
}
