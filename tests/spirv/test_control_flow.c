// Random graphs of blocks, most with cycles that have several entries. Each block passes two values
// on through phis, which change places. The host walks the same graph.
//
// Usage: test_spirv_control_flow [SEEDS]
#include <stdlib.h>

#include "module.h"

enum {
    MOST_BLOCKS = 14,
    MOST_WAYS = 4,
    FUEL = 60, // blocks that an item visits before it takes only forward jumps
    WALKERS = 32,
};

// Way 0 always leads forward. The last block returns.
typedef struct Node {
    unsigned ways[MOST_WAYS];
    unsigned way_count;
} Node;

typedef struct Graph {
    Node nodes[MOST_BLOCKS];
    unsigned count;
} Graph;

static unsigned seed_count = 60;

static Graph random_graph(unsigned seed)
{
    Graph graph = {.count = 3 + (unsigned)rand_r(&seed) % (MOST_BLOCKS - 2)};
    for (unsigned i = 0; i + 1 < graph.count; i++) {
        Node *node = &graph.nodes[i];
        static const unsigned way_counts[] = {1, 2, 2, 2, 2, MOST_WAYS};
        node->way_count = way_counts[(unsigned)rand_r(&seed) % COUNT_OF(way_counts)];
        node->ways[0] = i + 1 + (unsigned)rand_r(&seed) % MIN(2, graph.count - i - 1);
        for (unsigned way = 1; way < node->way_count; way++) {
            node->ways[way] = (unsigned)rand_r(&seed) % graph.count;
        }
    }
    return graph;
}

static uint32_t walk(const Graph *graph, uint32_t a)
{
    uint32_t b = 1;
    for (unsigned at = 0, visits = 1; at + 1 < graph->count; visits++) {
        const Node *node = &graph->nodes[at];
        uint32_t mixed = a * 2654435761U + b + at;
        at = node->ways[visits < FUEL ? (mixed >> 20) % node->way_count : 0];
        b = a;
        a = mixed;
    }
    return a ^ b;
}

static bool leads_to(const Node *node, unsigned target)
{
    for (unsigned way = 0; way < node->way_count; way++) {
        if (node->ways[way] == target) {
            return true;
        }
    }
    return false;
}

static void write_phi(Text *text, const Graph *graph, unsigned at, const char *name,
                      const char *passed, const char *first)
{
    text_printf(text, "%%%s%u = OpPhi %%uint", name, at);
    if (at == 0) {
        text_printf(text, " %%%s %%entry", first);
    }
    for (unsigned from = 0; from < graph->count; from++) {
        if (leads_to(&graph->nodes[from], at)) {
            text_printf(text, " %%%s%u %%block%u", passed, from, from);
        }
    }
    text_append(text, "\n");
}

static void write_terminator(Text *text, const Node *node, unsigned at)
{
    if (node->way_count == 1) {
        text_printf(text, "OpBranch %%block%u\n", node->ways[0]);
    } else if (node->way_count == 2) {
        text_printf(text,
                    "%%test%u = OpIEqual %%bool %%way%u %%c1\n"
                    "OpBranchConditional %%test%u %%block%u %%block%u\n",
                    at, at, at, node->ways[1], node->ways[0]);
    } else {
        text_printf(text, "OpSwitch %%way%u %%block%u 1 %%block%u 2 %%block%u 3 %%block%u\n", at,
                    node->ways[0], node->ways[1], node->ways[2], node->ways[3]);
    }
}

// Each # stands for the block's number.
static void write_numbered(Text *text, const char *pattern, unsigned at)
{
    for (; *pattern; pattern++) {
        if (*pattern == '#') {
            text_printf(text, "%u", at);
        } else {
            text_append_bytes(text, pattern, 1);
        }
    }
}

static void write_block(Text *text, const Graph *graph, unsigned at)
{
    const Node *node = &graph->nodes[at];
    write_numbered(text, "%block# = OpLabel\n", at);
    write_phi(text, graph, at, "a", "mixed", "start");
    write_phi(text, graph, at, "b", "a", "c1");
    write_phi(text, graph, at, "visits", "next", "c1");
    if (node->way_count == 0) {
        write_numbered(
            text, "%result = OpBitwiseXor %uint %a# %b#\nOpStore %element %result\nOpReturn\n", at);
        return;
    }
    write_numbered(text,
                   "%scaled# = OpIMul %uint %a# %factor\n"
                   "%sum# = OpIAdd %uint %scaled# %b#\n"
                   "%mixed# = OpIAdd %uint %sum# %number#\n"
                   "%next# = OpIAdd %uint %visits# %c1\n"
                   "%high# = OpShiftRightLogical %uint %mixed# %twenty\n"
                   "%has_fuel# = OpULessThan %bool %visits# %fuel\n",
                   at);
    text_printf(text, "%%choice%u = OpUMod %%uint %%high%u %%c%u\n", at, at, node->way_count);
    write_numbered(text, "%way# = OpSelect %uint %has_fuel# %choice# %c0\n", at);
    write_terminator(text, node, at);
}

static const char *write_module(const Graph *graph)
{
    Text text = {.arena = test_arena()};
    text_printf(&text,
                "OpEntryPoint Kernel %%k \"k\" %%global_ids\n"
                "%%factor = OpConstant %%uint 2654435761\n"
                "%%twenty = OpConstant %%uint 20\n"
                "%%fuel = OpConstant %%uint %d\n",
                FUEL);
    for (unsigned at = 0; at < graph->count; at++) {
        write_numbered(&text, "%number# = OpConstant %uint #\n", at);
    }
    text_append(&text, "%k = OpFunction %void None %takes_uints\n"
                       "%buffer = OpFunctionParameter %global_uint\n"
                       "%entry = OpLabel\n"
                       "%element = OpFunctionCall %global_uint %own_element %buffer\n"
                       "%start = OpLoad %uint %element\n"
                       "OpBranch %block0\n");
    for (unsigned at = 0; at < graph->count; at++) {
        write_block(&text, graph, at);
    }
    text_append(&text, "OpFunctionEnd\n");
    return text_string(&text);
}

static void random_graphs_are_walked_alike(void **state)
{
    const Fixture *fixture = *state;
    for (unsigned seed = 0; seed < seed_count; seed++) {
        Graph graph = random_graph(seed);
        cl_program program = program_from_module(fixture, assemble_text(write_module(&graph)));
        clBuildProgram(program, 0, NULL, seed % 4 ? "" : "-cl-opt-disable", NULL, NULL);
        uint32_t words[WALKERS];
        for (uint32_t i = 0; i < WALKERS; i++) {
            words[i] = i;
        }
        run_on_words(fixture, program, words, WALKERS);
        clReleaseProgram(program);
        for (uint32_t i = 0; i < WALKERS; i++) {
            if (words[i] != walk(&graph, i)) {
                fail_msg("seed %u, item %u: %#x, not %#x", seed, i, words[i], walk(&graph, i));
            }
        }
    }
}

int main(int argc, char **argv)
{
    seed_count = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : seed_count;
    const struct CMUnitTest tests[] = {FIXTURE_TEST(random_graphs_are_walked_alike)};
    return has_device() ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED_STATUS;
}
