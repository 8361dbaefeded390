package arm32

import "testing"

func TestAcceptedTriples(t *testing.T) {
	for triple, want := range map[string]bool{
		"armv7-unknown-linux-gnueabihf":        true,
		"thumbv7neon-unknown-linux-musleabihf": true,
		"arm-linux-gnueabihf":                  true,
		"armv8.2a-unknown-linux-gnueabihf":     true,
		"armv6-unknown-linux-gnueabihf":        false,
		"armebv7-unknown-linux-gnueabihf":      false,
		"thumbv8m.main-unknown-linux-eabihf":   false,
		"armv7-unknown-linux-gnueabi":          false,
		"armv7-none-eabihf":                    false,
	} {
		if accepts(triple) != want {
			t.Errorf("accepts(%q) is not %v", triple, want)
		}
	}
}
