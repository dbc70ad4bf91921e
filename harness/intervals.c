#include "intervals.h"

#include <stdlib.h>
#include <sys/param.h>

interval interval_clip(interval span, interval window) {
  uint64_t start = MAX(span.start, window.start), end = MIN(span.end, window.end);
  return (interval){start, MAX(start, end)};
}

static int by_start(const void *left, const void *right) {
  const interval *a = left, *b = right;
  return (a->start > b->start) - (a->start < b->start);
}

size_t intervals_merge(interval *spans, size_t count) {
  if (!count) return 0;
  qsort(spans, count, sizeof *spans, by_start);
  size_t last = 0;
  for (size_t i = 1; i < count; i++) {
    if (spans[i].start > spans[last].end) spans[++last] = spans[i];
    spans[last].end = MAX(spans[last].end, spans[i].end);
  }
  return last + 1;
}

uint64_t intervals_overlap(const interval *spans, size_t count, interval window) {
  size_t first = 0;
  for (size_t limit = count; first < limit;) {
    size_t middle = first + (limit - first) / 2;
    if (spans[middle].end <= window.start)
      first = middle + 1;
    else
      limit = middle;
  }
  uint64_t covered = 0;
  for (size_t i = first; i < count && spans[i].start < window.end; i++) {
    interval part = interval_clip(spans[i], window);
    covered += part.end - part.start;
  }
  return covered;
}

// A window loses no cover by sliding right out of a gap or left within an interval, so a worst one
// starts where an interval does. One that overhangs the end of `whole` covers no more than the last
// window that fits, which the same sliding leads from, so overhang does no harm.
double intervals_mmu(const interval *spans, size_t count, interval whole, uint64_t width) {
  width = MIN(width, whole.end - whole.start);
  if (!width) return 1;
  uint64_t worst = 0, begun = 0; // `begun` sums the lengths of spans[first] to spans[next - 1].
  for (size_t first = 0, next = 0; first < count; first++) {
    uint64_t end = spans[first].start + width;
    for (; next < count && spans[next].start < end; next++)
      begun += spans[next].end - spans[next].start;
    worst = MAX(worst, begun - (MAX(spans[next - 1].end, end) - end));
    begun -= spans[first].end - spans[first].start;
  }
  return 1 - (double)worst / (double)width;
}
