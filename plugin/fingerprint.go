package plugin

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
)

// sharedLibrary matches a line of ldd's output, and captures the path.
var sharedLibrary = regexp.MustCompile(`(?m)=> (/.*) \(0x[0-9a-f]+\)$`)

// fingerprint identifies a program by its content, and by the size and modification time of its
// shared libraries. Rebuilding libLLVM does not change llc, and it is too large to hash on every run.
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
