// Package compiled is the extension, built by cgo against the SQLite that another package links.
//
// cgo compiles only the C files of a package's own folder, so glue.c includes all the others.
package compiled

/*
#cgo CFLAGS: -std=c11 -DSQLITE_CORE -I${SRCDIR}/../../..
#include "glue.h"
*/
import "C"

import (
	"errors"
	"runtime"
	"sync"
	"unsafe"

	_ "example.com/sqlite-behalf" // so that a change to the C rebuilds this package
	"example.com/sqlite-behalf/ext/go/internal/templates"
)

// fillTemplates gives the C code its SQL, which is kept for the life of the process.
var fillTemplates = sync.OnceValue(func() error {
	all, err := templates.All()
	if err != nil {
		return err
	}
	table := C.behalf_go_new_templates(C.size_t(len(all)))
	if table == nil {
		return errors.New("behalf: out of memory")
	}
	for i, t := range all {
		unsafe.Slice(table, len(all))[i] = C.Template{
			name: C.CString(t.Name), params: C.CString(t.Params), text: C.CString(t.Text),
		}
	}
	return nil
})

// LoadDuring loads the extension into the first SQLite connection that open makes, and no other.
// It reports whether there was one.
func LoadDuring(open func()) (loaded bool, err error) {
	if err := fillTemplates(); err != nil {
		return false, err
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	C.behalf_go_load_next()
	defer func() { loaded = bool(C.behalf_go_stop_loading()) }()
	open()
	return
}
