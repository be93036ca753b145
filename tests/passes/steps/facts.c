// Steps that say what is known of the launch, the target and the pipeline.
#include <string.h>

#include "../steps.h"

STEP(local_size)
{
    for (unsigned d = 0; d < 3; d++) {
        test->variant.launch.local_size[d] = MAX(test->numbers[d], 1);
    }
}

STEP(dimensions)
{
    test->variant.launch.dimensions = (uint8_t)test->numbers[0];
}

STEP(zero_offset)
{
    test->variant.launch.zero_offset = true;
}

STEP(whole_range)
{
    test->variant.launch.whole_range = true;
}

STEP(narrow_ids)
{
    test->variant.launch.narrow_ids = true;
}

STEP(distinct_buffers)
{
    test->variant.launch.distinct_buffers = true;
}

STEP(small_objects)
{
    test->variant.launch.narrow_offsets = true;
}

// known_word=OFFSET,MASK,BITS
STEP(known_word)
{
    LaunchFacts *launch = &test->variant.launch;
    launch->known_words[launch->known_word_count++] =
        (KnownWord){test->numbers[0], test->numbers[1], test->numbers[2]};
}

STEP(trait)
{
    unsigned trait = 0;
    while (trait < IR_TRAIT_COUNT && strcmp(ir_trait_names[trait], test->words[0]) != 0) {
        trait++;
    }
    if (trait == IR_TRAIT_COUNT) {
        arena_fail(test->arena, "no trait is called '%s'", test->words[0]);
    }
    test->variant.target.traits |= 1U << trait;
}

STEP(lacks_lock_step)
{
    test->variant.target.lacks_lock_step = true;
}

STEP(has_half)
{
    test->variant.target.has_half = true;
}

STEP(has_images)
{
    test->variant.target.has_images = true;
}

STEP(unoptimized)
{
    test->variant.options.unoptimized = true;
}

STEP(is_draft)
{
    test->variant.options.is_draft = true;
}
