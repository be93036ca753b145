#include "runtime/object.h"

#include "support/heap.h"

bool destructor_push(DestructorStack *stack, Destructor destructor)
{
    Destructor *top = heap_copy(&destructor, sizeof destructor);
    if (top) {
        top->next = atomic_exchange(stack, top);
    }
    return top != NULL;
}

bool destructor_pop(DestructorStack *stack, Destructor *destructor)
{
    Destructor *top = atomic_load(stack);
    if (!top) {
        return false;
    }
    *destructor = *top;
    atomic_store(stack, top->next);
    heap_free(top);
    return true;
}
