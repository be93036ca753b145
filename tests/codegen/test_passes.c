// Runs the cases in cases/, whose format ../passes/README.md describes:
//
//     test_codegen_passes [--update] FILE.vir... [passes.h]
//
// It also fails if a pass that the header declares was run by none of the cases.
#include <stdlib.h>
#include <string.h>

#include "../passes/case_file.h"
#include "compiler/codegen/aarch64/aarch64.h"
#include "compiler/codegen/ir/text_form.h"
#include "compiler/codegen/ir/validate.h"
#include "compiler/codegen/machine/schedule.h"
#include "compiler/codegen/x86_64/x86_64.h"
#include "parse.h"

static const Machine *machine_called(Arena *arena, const char *name)
{
    static const struct {
        const char *name;
        const Machine *machine;
    } machines[] = {
        {"avx2", &x86_64_avx2}, {"avx512", &x86_64_avx512}, {"aarch64", &aarch64_baseline}};
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        if (strcmp(name, machines[i].name) == 0) {
            return machines[i].machine;
        }
    }
    arena_fail(arena, "no machine is called '%s'", name);
}

// Scheduling is for a machine's ops, which have no text. So it gets a machine whose ops are the
// vector IR's own, with so many registers of each class.

static Constraints plain_constraints(const VirInstr *instr)
{
    unsigned op = instr->op - VIR_OP_COUNT;
    return (Constraints){.latency = op == IR_LOAD || op == IR_FMUL ? 4 : 1};
}

static void schedule(VirFunction *function, unsigned registers, bool is_in_order)
{
    Machine machine = {.is_in_order = is_in_order, .constraints = plain_constraints};
    for (RegisterClass kind = 0; kind < CLASS_COUNT; kind++) {
        machine.allocatable[kind] = (1U << registers) - 1;
    }
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        instr->op +=
            instr->next && instr->op != VIR_PHI && instr->op != IR_PARAMETER ? VIR_OP_COUNT : 0;
    }
    schedule_instructions(function, &machine);
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        instr->op %= VIR_OP_COUNT;
    }
}

static void reduce_strength(VirFunction *function)
{
    function->has_small_objects = true;
    vir_reduce_strength(function);
}

static void run_pass(VirFunction *function, const char *name, const char *parameter)
{
    static const struct {
        const char *name;
        void (*run)(VirFunction *function);
    } plain_passes[] = {{"tidy", vir_tidy},
                        {"hoist", vir_hoist},
                        {"promote", vir_promote},
                        {"reassociate", vir_reassociate},
                        {"reduce_strength", reduce_strength},
                        {"shorten_chains", vir_shorten_chains},
                        {"sink", vir_sink},
                        {"find_dot_products", vir_find_dot_products},
                        {"merge_loads", vir_merge_loads}};
    for (size_t i = 0; i < COUNT_OF(plain_passes); i++) {
        if (strcmp(name, plain_passes[i].name) == 0) {
            plain_passes[i].run(function);
            return;
        }
    }
    if (strcmp(name, "schedule") == 0) {
        schedule(function, (unsigned)strtoul(parameter, NULL, 10), strstr(parameter, "in_order"));
        return;
    }
    const Machine *machine = machine_called(function->arena, parameter);
    if (strcmp(name, "expand") == 0) {
        vir_expand(function, machine->has, machine);
    } else if (strcmp(name, "lower_masks") == 0) {
        vir_lower_masks(function, machine->allocatable[CLASS_MASK] != 0);
    } else if (strcmp(name, "split") == 0) {
        vir_split(function, machine->register_bytes);
    } else {
        arena_fail(function->arena, "no pass is called '%s'", name);
    }
}

static void require_valid(VirFunction *function, const char *when)
{
    const char *fault = vir_validate(function);
    if (fault) {
        arena_fail(function->arena, "after %s: %s", when, fault);
    }
}

static const char *printed(const VirFunction *function)
{
    Text text = {.arena = function->arena};
    vir_print(function, &text);
    return text_string(&text);
}

static const char *reprint(Arena *arena, const char *text)
{
    return printed(parse_function(arena, text));
}

static void run_case(Arena *arena, CaseText *text)
{
    VirFunction *function = parse_function(arena, text->input);
    require_valid(function, "parsing");
    WordList steps = words_after(arena, text, "; passes:");
    for (size_t i = 0; i < steps.count; i++) {
        const char *name = strsep(&steps.items[i], "=");
        note_step(text, name);
        run_pass(function, name, steps.items[i] ? steps.items[i] : "");
        require_valid(function, name);
    }
    text->function = printed(function);
}

int main(int argc, char **argv)
{
    (void)argc;
    return run_case_files(argv + 1, &(CaseKind){run_case, reprint, " vir_", "(VirFunction *"});
}
