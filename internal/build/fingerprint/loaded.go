package fingerprint

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const loaderLog = "loaded"

// LoaderVariables make glibc's loader log, in a directory, each program that starts and each library that it loads.
func LoaderVariables(logDir string) []string {
	return []string{"LD_DEBUG=libs", "LD_DEBUG_OUTPUT=" + filepath.Join(logDir, loaderLog)}
}

var loadedFile = regexp.MustCompile(`(?m)\t(?:calling init|transferring control): (.+)$`)

// AddLoaded adds the programs and libraries of a run that had [LoaderVariables].
func (s *Set) AddLoaded(logDir string) {
	logs, _ := os.ReadDir(logDir) // a static program leaves none
	for _, entry := range logs {
		if !strings.HasPrefix(entry.Name(), loaderLog+".") {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(logDir, entry.Name()))
		for _, match := range loadedFile.FindAllSubmatch(text, -1) {
			s.AddProgram(string(match[1]))
		}
	}
}

// mappedCode matches an executable mapping in /proc/PID/maps. Its groups are the inode and the path.
var mappedCode = regexp.MustCompile(`(?m)^\S+ ..x. \S+ \S+ (\d+) +(/.*)$`)

// AddProcess adds the executable and the libraries of a live process.
func (s *Set) AddProcess(pid int) {
	mappings, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	for _, match := range mappedCode.FindAllStringSubmatch(string(mappings), -1) {
		inode, path := match[1], match[2]
		if strings.HasSuffix(path, " (deleted)") { // it has been rebuilt since the process started
			s.facts[path] = fmt.Sprint(inode, " in process ", pid)
		}
		s.AddFile(path)
	}
}
