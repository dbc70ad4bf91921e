semispace_VARIANTS := narrow wide
semispace_narrow_FLAGS := -DSLOT_BITS=32
semispace_wide_FLAGS := -DSLOT_BITS=64
