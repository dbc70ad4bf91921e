// The variant whose fast paths the program has inlined, if any. See gc_variant_claim.
#ifndef RUNTIME_VARIANT_CLAIM_H
#define RUNTIME_VARIANT_CLAIM_H

#include <gclab/base.h>

// Null if nothing is claimed.
const char *variant_claimed(void);

// Fails if parts of the program are compiled for different variants.
bool variant_claims_agree(gc_error *error);

#endif
