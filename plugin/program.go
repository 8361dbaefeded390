package plugin

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// Find returns the path of a plugin. A name with a slash is a path; any other, such as "szplugin",
// is looked for beside the running executable and then on PATH.
func Find(name string) (string, error) {
	if strings.Contains(name, "/") {
		if _, err := exec.LookPath(name); err != nil {
			return "", fmt.Errorf("plugin %s: %w", name, errors.Unwrap(err))
		}
		return name, nil
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	dir := filepath.Dir(self)
	if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
		return path, nil
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("plugin %s is neither in %s nor on PATH: install it in one of them", name, dir)
	}
	return path, nil
}

var sharedLibrary = regexp.MustCompile(`(?m)=> (/.*) \(0x[0-9a-f]+\)$`)

// fingerprint identifies a program by its content, and by the size and time of its shared
// libraries: a rebuilt libLLVM leaves llc itself as it was, and is too large to hash on every run.
func fingerprint(program string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	// ldd fails on a script or a static executable, neither of which has libraries.
	libraries, _ := exec.Command("ldd", path).Output()
	for _, match := range sharedLibrary.FindAllSubmatch(libraries, -1) {
		info, err := os.Stat(string(match[1]))
		if err != nil {
			return "", err
		}
		fmt.Fprintln(hash, info.Name(), info.Size(), info.ModTime().UnixNano())
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}
