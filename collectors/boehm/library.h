// Setting the library up. It cannot be shut down, so it and its heap outlive a gclab heap.
#ifndef BOEHM_LIBRARY_H
#define BOEHM_LIBRARY_H

#include <gclab/collector_table.h>

// Leaves the library's heap at the_heap.bytes, unable to grow.
bool library_prepare(gc_heap_layout *layout, gc_error *error);

// Makes the calling thread's stack a root, and lets the library stop the thread.
bool library_register_thread(gc_error *error);

#endif
