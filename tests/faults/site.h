/* Where in the extension the process is: the innermost return addresses that lie in the library. */
#ifndef BEHALF_TESTS_SITE_H
#define BEHALF_TESTS_SITE_H

#include "host.h"

enum { SITE_DEPTH = 6 };

typedef struct Site {
  int depth;
  uintptr_t offsets[SITE_DEPTH]; /* innermost first, as addr2line takes them */
} Site;

/* Call once the library is loaded, and before any fork. Sites that have their first `depth`
 * addresses in common count as one. */
void site_start(int depth);

Site site_here(void);

/* Whether no process has yet asked about this site with this `label`. */
bool site_is_new(const Site *site, uint64_t label);

#endif
