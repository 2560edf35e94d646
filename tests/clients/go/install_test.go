package clients

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"example.com/sqlite-behalf/tests/clients/go/manual"
)

const (
	root       = "../../.."
	modulePath = "example.com/sqlite-behalf"
)

// snapshot returns a git repository of the working tree.
func snapshot(t *testing.T) manual.Shell {
	clone := manual.Shell{T: t, Dir: t.TempDir()}
	manual.Shell{T: t, Dir: root}.Run("sh", "tests/clients/snapshot.sh", clone.Dir)
	return clone
}

// newApp returns a module outside the checkout. It pins the drivers as these tests do, and finds
// them in the module cache, so it needs no network.
func newApp(t *testing.T, proxies ...string) manual.Shell {
	app := manual.Shell{T: t, Dir: t.TempDir()}
	cache := strings.TrimSpace(app.Run("go", "env", "GOMODCACHE"))
	proxies = append(proxies, "file://"+cache+"/cache/download")
	app.Env = []string{"GOPROXY=" + strings.Join(proxies, ","), "GOSUMDB=off"}
	manual.Shell{T: t, Dir: "."}.Run("cp", "go.mod", "go.sum", app.Dir)
	app.Run("go", "mod", "edit", "-module=app", "-droprequire="+modulePath, "-dropreplace="+modulePath)
	return app
}

// runExample builds one of the manual's programs as ./app, and requires the output that it shows.
func runExample(app manual.Shell, number int, flags ...string) {
	app.T.Helper()
	app.Write("main.go", manual.Blocks(app.T, root+"/docs/go.md", "go")[number])
	app.Run("go", append([]string{"build", "-o", "app"}, flags...)...)
	app.Expect(manual.Blocks(app.T, root+"/docs/go.md", "text")[number], "./app")
}

func TestInstallFromGit(t *testing.T) {
	const address = "git.invalid/sqlite-behalf.git"
	app := newApp(t)
	app.Env = append(app.Env, "GOPRIVATE=git.invalid",
		"GIT_CONFIG_COUNT=3",
		"GIT_CONFIG_KEY_0=url.file://"+snapshot(t).Dir+".insteadOf",
		"GIT_CONFIG_VALUE_0=https://"+strings.TrimSuffix(address, ".git"),
		"GIT_CONFIG_KEY_1=protocol.allow", "GIT_CONFIG_VALUE_1=never",
		"GIT_CONFIG_KEY_2=protocol.file.allow", "GIT_CONFIG_VALUE_2=always")
	app.Run("go", "mod", "edit", "-replace", modulePath+"="+address+"@main")
	runExample(app, 0, "-mod=mod")

	t.Run("the C has no name that could meet the app's", func(t *testing.T) {
		// A capital T is a function that the linker can see, and a small one is static.
		symbols := app.Run("go", "tool", "nm", "app")
		if strings.Contains(symbols, " T call_fail\n") || !strings.Contains(symbols, " t call_fail\n") {
			t.Error("call_fail() is not static")
		}
	})
	t.Run("the C sources are not in the program", func(t *testing.T) {
		program, err := os.ReadFile(app.Dir + "/app")
		if err != nil || strings.Contains(string(program), "#ifndef BEHALF_BASE_API_H") {
			t.Error("they are, or:", err)
		}
	})
}

// The app is vendored, and uses the system's SQLite.
func TestInstallFromModuleZip(t *testing.T) {
	clone, proxy := snapshot(t), t.TempDir()
	version := "v0.1.0-g" + clone.Run("git", "rev-parse", "HEAD")[:12] // caches trust a version
	versions := filepath.Join(proxy, modulePath, "@v")
	f := fixture{T: t}
	f.must(os.MkdirAll(versions, 0o755))
	archive, err := os.Create(filepath.Join(versions, version+".zip"))
	f.must(err)
	f.must(zip.CreateFromDir(archive, module.Version{Path: modulePath, Version: version}, clone.Dir))
	f.must(archive.Close())
	clone.Run("cp", "go.mod", filepath.Join(versions, version+".mod"))
	manual.Shell{T: t, Dir: versions}.Write(version+".info", fmt.Sprintf(`{"Version":%q}`, version))

	app := newApp(t, "file://"+proxy)
	app.Write("main.go", manual.Blocks(t, root+"/docs/go.md", "go")[0])
	app.Run("go", "get", modulePath+"/ext/go/mattn@"+version)
	app.Run("go", "mod", "vendor")
	runExample(app, 0, "-mod=vendor", "-tags=libsqlite3")

	t.Run("the build cache notices a change to the C", func(t *testing.T) {
		app.Write("vendor/"+modulePath+"/ext/base/api.h", "#error changed\n")
		if output := app.Run("sh", "-c", "go build -tags=libsqlite3 2>&1 || true"); !strings.Contains(output, "#error changed") {
			t.Error("the build printed:", output)
		}
	})
}
