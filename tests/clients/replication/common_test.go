package replication

import (
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"example.com/sqlite-behalf/tests/clients/go/manual"
)

func block(t *testing.T, language string, number int) string {
	return manual.Blocks(t, os.Getenv("MANUAL"), language)[number]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ask runs SQL on a file, with the extension, and returns the rows.
func ask(shell manual.Shell, file string, statements ...string) string {
	shell.T.Helper()
	setUp := []string{"-init", os.DevNull, "-bail", file, ".load '" + os.Getenv("BEHALF") + "'", ".timeout 30000"}
	return strings.TrimSpace(shell.Run("sqlite3", append(setUp, statements...)...))
}

func same(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n%s\nwant:\n%s", what, got, want)
	}
}

// start runs a server until the test ends, or until the function that it returns kills it.
func start(shell manual.Shell, name string, args ...string) (kill func()) {
	var log strings.Builder
	server := exec.Command(name, args...)
	server.Dir, server.Stdout, server.Stderr = shell.Dir, &log, &log
	must(shell.T, server.Start())
	kill = func() {
		_ = server.Process.Kill() // both fail if it is dead already
		_ = server.Wait()
	}
	shell.T.Cleanup(func() {
		if kill(); shell.T.Failed() {
			shell.T.Logf("%s:\n%s", server, &log)
		}
	})
	return kill
}

func waitFor(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

// freeAddresses returns distinct addresses on loopback.
func freeAddresses(t *testing.T, count int) (addresses []string) {
	for len(addresses) < count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}
