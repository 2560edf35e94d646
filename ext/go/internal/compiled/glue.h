/* What compiled.go needs of C. */
#ifndef BEHALF_GO_GLUE_H
#define BEHALF_GO_GLUE_H

#include "base/template.h"

/* Makes the extension's table of templates, with `count` entries for the caller to fill. Returns
 * NULL if there is no memory. */
Template *behalf_go_new_templates(size_t count);

/* Has the next connection that this thread opens load the extension. */
void behalf_go_load_next(void);

/* Takes that back, and returns whether a connection was opened meanwhile. */
bool behalf_go_stop_loading(void);

#endif
