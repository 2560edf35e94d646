/* Sorting the nodes of a tree, which may come in any order. */
#include <stdlib.h>

#include "import/formats/transcript.h"

void tree_add(Arena *arena, Tree *tree, Node *node) {
  node->index = tree->count++;
  APPEND(tree->first, tree->last, node);
  map_put(arena, &tree->by_id, node->id, node);
}

/* Gives a node and its ancestors their depth, and the greatest time and index on their path from
 * the root. Sorting by these never puts a child before its parent, even if a clock went back. */
static void set_sort_keys(const Tree *tree, Node *node) {
  Node *top = node;
  for (node->below = node;; top = top->parent) {
    if (!top->parent) top->parent = map_get(&tree->by_id, top->parent_id);
    if (!top->parent || top->parent->depth > 0) break;
    if (top->parent->below) {
      top->parent = NULL;
      break;
    }
    top->parent->below = top;
  }
  for (; node->depth == 0; top = top->below) {
    const Node *parent = top->parent ? top->parent : &(const Node){0};
    top->depth = parent->depth + 1;
    top->latest_time = top->time > parent->latest_time ? top->time : parent->latest_time;
    top->latest_index = top->index > parent->latest_index ? top->index : parent->latest_index;
  }
}

static int by_order(const void *first, const void *second) {
  const Node *a = *(Node *const *)first, *b = *(Node *const *)second;
  if (a->latest_time != b->latest_time) return a->latest_time < b->latest_time ? -1 : 1;
  if (a->latest_index != b->latest_index) return a->latest_index < b->latest_index ? -1 : 1;
  if (a->depth != b->depth) return a->depth < b->depth ? -1 : 1;
  return (a->index > b->index) - (a->index < b->index);
}

Node **tree_sort(Arena *arena, Tree *tree) {
  Node **nodes = (Node **)arena_alloc(arena, (tree->count + 1) * sizeof(Node *));
  if (!nodes) return NULL;
  for (Node *node = tree->first; node; node = node->next) {
    if (node->depth == 0) set_sort_keys(tree, node);
    nodes[node->index] = node;
  }
  qsort((void *)nodes, tree->count, sizeof(Node *), by_order);
  return nodes;
}
