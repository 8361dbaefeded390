package scene

import (
	"bytes"
	_ "embed" // for the script
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

//go:embed canvaskit.js
var script string

// A Result is what came of drawing a scene.
type Result struct {
	Error      string // why Skia refuses it
	Pixels     []byte
	FirstPixel float64 // seconds from the source
	Frame      float64 // seconds
}

// Root returns the directory of the module.
func Root() (string, error) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	return strings.TrimSuffix(string(dir), "\n"), err
}

// filterAsShader returns a shader that applies a colour filter to its input. CanvasKit makes no filter from SkSL.
func filterAsShader(filter, input Node) Node {
	filter.Source = regexp.MustCompile(`\bmain\b`).ReplaceAllString(filter.Source, "filterMain") + `
		uniform shader filterInput;
		half4 main(float2 p) { return filterMain(filterInput.eval(p)); }`
	filter.Children = append(slices.Clone(filter.Children), input)
	return filter
}

// DrawWithSkia draws the scenes with CanvasKit, which it installs if need be.
func DrawWithSkia(scenes []Scene) ([]Result, error) {
	root, err := Root()
	if err != nil {
		return nil, err
	}
	scenes = slices.Clone(scenes)
	for i, s := range scenes {
		if s.Input != nil && !s.Root.Blender {
			scenes[i].Root = filterAsShader(s.Root, *s.Input)
		}
	}
	input, err := json.Marshal(scenes)
	if err != nil {
		return nil, err
	}
	const start = `set -e; . "$1"; need_canvaskit; exec node -e "$2"`
	cmd := exec.Command("bash", "-c", start, "canvaskit", filepath.Join(root, "scripts/lib/setup.sh"), script)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("running CanvasKit: %w", err)
	}
	var results []Result
	err = json.Unmarshal(output, &results)
	return results, err
}
