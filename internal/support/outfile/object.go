package outfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteCode is Write for what a compiler makes, where - is standard output. It does not call fsync, which would take
// longer than the translation.
func WriteCode(path string, contents []byte) error {
	if path == "-" {
		_, err := os.Stdout.Write(contents)
		return err
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		// Renaming would replace a device, a pipe or a link with a regular file.
		return os.WriteFile(path, contents, 0o666)
	}
	temporaryName := fmt.Sprintf(".szc-%d-%s", os.Getpid(), filepath.Base(path))
	temporary := filepath.Join(filepath.Dir(path), temporaryName)
	err := os.WriteFile(temporary, contents, 0o666)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		pathError.Path = path // the user does not know the temporary name
	}
	if err != nil {
		_ = os.Remove(temporary) // it may never have been made
	}
	return err
}
