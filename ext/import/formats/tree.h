/* Sorting the nodes of a tree, which name their parents by id and may come in any order. */
#ifndef BEHALF_IMPORT_FORMATS_TREE_H
#define BEHALF_IMPORT_FORMATS_TREE_H

#include "base/map.h"

/* The first member of a reader's own struct. */
typedef struct Node {
  const char *id, *parent_id;
  sqlite3_int64 time;
  struct Node *parent; /* if the reader does not set this, tree_sort() looks up `parent_id` */

  struct Node *next, *below;
  size_t index, depth, latest_index;
  sqlite3_int64 latest_time;
} Node;

/* It starts as {0}. */
typedef struct Tree {
  Node *first, *last;
  size_t count;
  Map by_id;
} Tree;

PRIVATE void tree_add(Arena *arena, Tree *tree, Node *node);

/* Returns the nodes, followed by NULL: parents before children, and otherwise by time and then by
 * their place in the file. A cycle is cut. NULL on failure. */
PRIVATE Node **tree_sort(Arena *arena, Tree *tree);

#endif
