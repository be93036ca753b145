// Global code motion on a tree of scopes. A node goes before the earliest statement that holds all
// its uses, and then before each loop around that which changes none of its operands.
#include "compiler/fragment/graph.h"

typedef struct Marker {
    Graph *graph;
    NodeList pending;
    bool *is_marked;    // by id
    bool follows_loops; // it marks what decides how long loops run, among what is live
} Marker;

static Statement *common_place(Statement *a, Statement *b)
{
    while (a->scope != b->scope) {
        if (a->scope->depth >= b->scope->depth) {
            a = a->scope->owner;
        } else {
            b = b->scope->owner;
        }
    }
    return a->position <= b->position ? a : b;
}

static void need_before(Node *node, Statement *place)
{
    node->before = node->before ? common_place(node->before, place) : place;
}

// `place` is NULL for an operand, whose user has no place yet.
static void mark_node(Marker *marker, Node *node, Statement *place)
{
    if (!node) {
        return;
    }
    if (marker->follows_loops) {
        node->decides_loops = true;
    } else if (place) {
        need_before(node, place);
    }
    if (!marker->is_marked[node->id]) {
        marker->is_marked[node->id] = true;
        ARRAY_PUSH(marker->graph->arena, &marker->pending, node);
    }
}

static void mark_statement(Marker *marker, Statement *statement)
{
    for (; statement; statement = statement->scope->owner) {
        bool *is_marked = marker->follows_loops ? &statement->decides_loops : &statement->is_live;
        if (*is_marked) {
            return;
        }
        *is_marked = true;
        mark_node(marker, statement->condition, statement);
        for (size_t i = 0; i < statement->ways.count; i++) {
            Statement *way = statement->ways.items[i];
            way->is_live = true;
            mark_node(marker, way->condition, way);
        }
    }
}

static void mark_sources(Marker *marker, const Node *variable)
{
    Statement *owner = variable->owner;
    mark_statement(marker, owner);
    if (variable->is_carried) {
        mark_node(marker, variable->sources[0], owner);
        mark_node(marker, variable->sources[1], &owner->inner[0]->end);
        return;
    }
    for (size_t i = 0; i < owner->ways.count; i++) {
        mark_node(marker, variable->sources[i], owner->ways.items[i]);
    }
}

static void mark_pending(Marker *marker)
{
    while (marker->pending.count > 0) {
        Node *node = marker->pending.items[--marker->pending.count];
        if (node->op == NODE_VARIABLE) {
            mark_sources(marker, node);
        }
        for (int i = 0; i < NODE_OPERAND_LIMIT; i++) {
            mark_node(marker, node->operands[i], NULL);
        }
    }
}

static void mark_live_loops(Marker *marker, const Scope *scope)
{
    for (size_t i = 0; scope && i < scope->statements.count; i++) {
        Statement *statement = scope->statements.items[i];
        if (statement->kind == STATEMENT_LOOP && statement->is_live) {
            mark_statement(marker, statement);
        }
        mark_live_loops(marker, statement->inner[0]);
        mark_live_loops(marker, statement->inner[1]);
    }
}

static void place_node(Graph *graph, Node *node)
{
    for (const Scope *scope = node->before->scope; scope->depth > node->home->depth;
         scope = scope->owner->scope) {
        if (scope->owner->kind == STATEMENT_LOOP) {
            node->before = scope->owner;
        }
    }
    ARRAY_PUSH(graph->arena, &node->before->nodes, node);
    for (int i = 0; i < NODE_OPERAND_LIMIT && node->operands[i]; i++) {
        need_before(node->operands[i], node->before);
    }
}

void graph_schedule(Graph *graph, Node *const *outputs, size_t count)
{
    Marker live = {graph, .is_marked = ARENA_ARRAY(graph->arena, bool, graph->nodes.count)};
    for (size_t i = 0; i < count; i++) {
        mark_node(&live, outputs[i], &graph->body->end);
    }
    mark_pending(&live);
    for (size_t id = graph->nodes.count; id-- > 0;) {
        Node *node = graph->nodes.items[id];
        if (node->before && node->op != NODE_VARIABLE) {
            place_node(graph, node);
        }
    }

    Marker loops = {graph, .is_marked = ARENA_ARRAY(graph->arena, bool, graph->nodes.count),
                    .follows_loops = true};
    mark_live_loops(&loops, graph->body);
    mark_pending(&loops);
}
