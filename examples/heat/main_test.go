package main

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestAnyNumberOfRanksDrawsTheSamePicture(t *testing.T) {
	mcarun, heat := jobtest.Mcarun(t), jobtest.Build(t, "examples/heat")
	var pictures [][]byte
	for _, ranks := range []string{"1", "3", "9"} { // 9 are more than the rows
		path := filepath.Join(t.TempDir(), "heat.png")
		out := jobtest.Run(t, mcarun, "-n", ranks, heat, "-width", "40", "-height", "8", "-steps", "50", "-o", path).Succeeded(t)
		picture, err := os.ReadFile(path)
		if err != nil || !strings.Contains(out, "matches a serial run") {
			t.Fatalf("%s ranks: %v\n%s", ranks, err, out)
		}
		pictures = append(pictures, picture)
		if !bytes.Equal(picture, pictures[0]) {
			t.Errorf("%s ranks draw another picture than one does", ranks)
		}
	}
	picture, err := png.Decode(bytes.NewReader(pictures[0]))
	if err != nil {
		t.Fatal(err)
	}
	edge, _, _, _ := picture.At(0, 3).RGBA()
	if nearHeater, _, _, _ := picture.At(8, 3).RGBA(); nearHeater <= edge {
		t.Errorf("heat has not spread: red is %d near the heater and %d at the edge", nearHeater, edge)
	}
	jobtest.Run(t, mcarun, "-n", "2", heat, "-width", "0").Failed(t, "-width of 3 or more")
}
