parallel_scavenge_VARIANTS := narrow wide
parallel_scavenge_narrow_FLAGS := -DSLOT_BITS=32
parallel_scavenge_wide_FLAGS := -DSLOT_BITS=64
