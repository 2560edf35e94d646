/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): a feature macro */
#define _GNU_SOURCE
#include "site.h"

#include <execinfo.h>
#include <link.h>
#include <string.h>

#include "process.h"

enum { MAX_FRAMES = 128, SLOTS = 1 << 20 };

static uintptr_t library_start, library_end;
static uint64_t *seen;
static size_t compared;

static int find_library(struct dl_phdr_info *object, size_t size, void *unused) {
  (void)size, (void)unused;
  if (!strstr(object->dlpi_name, "/behalf.so")) return 0;
  library_start = object->dlpi_addr;
  for (const ElfW(Phdr) *segment = object->dlpi_phdr;
       segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
    uintptr_t end = library_start + segment->p_vaddr + segment->p_memsz;
    if (end > library_end) library_end = end;
  }
  return 1;
}

void site_start(int depth) {
  compared = depth > 0 && depth < SITE_DEPTH ? (size_t)depth : SITE_DEPTH;
  if (!dl_iterate_phdr(find_library, NULL)) die("behalf.so is not loaded");
  seen = process_share(SLOTS * sizeof *seen);
  site_here(); /* the first backtrace loads the unwinder */
}

Site site_here(void) {
  void *frames[MAX_FRAMES];
  int count = backtrace(frames, MAX_FRAMES);
  Site site = {0};
  for (int i = 0; i < count && site.depth < SITE_DEPTH; i++) {
    uintptr_t address = (uintptr_t)frames[i];
    if (address < library_start || address >= library_end) continue;
    site.offsets[site.depth++] = address - library_start - 1;
  }
  return site;
}

/* Two sites that share a slot only make each other new again. */
bool site_is_new(const Site *site, uint64_t label) {
  uint64_t hash = hash_bytes(label, site->offsets, compared * sizeof *site->offsets);
  uint64_t *slot = &seen[hash % SLOTS];
  if (*slot == hash) return false;
  *slot = hash;
  return true;
}
