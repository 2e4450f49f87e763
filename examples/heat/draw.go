package main

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"os"
)

// bands is the number of colours. Their borders are isotherms.
const bands = 32

// scale runs from cold to hot.
var scale = [][3]float64{{0, 0, 10}, {60, 15, 110}, {150, 40, 115}, {230, 85, 70}, {250, 170, 40}, {255, 255, 200}}

func (p plate) draw(path string, temperatures []float64) error {
	picture := image.NewPaletted(image.Rect(0, 0, p.width, p.height), palette())
	for i, t := range temperatures {
		picture.Pix[i] = uint8(min(t*bands, bands-1))
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}

func palette() (colours color.Palette) {
	for band := range bands {
		at := float64(band*(len(scale)-1)) / bands
		cold, hot, part := scale[int(at)], scale[int(at)+1], at-float64(int(at))
		mix := func(i int) uint8 { return uint8(cold[i] + part*(hot[i]-cold[i])) }
		colours = append(colours, color.RGBA{mix(0), mix(1), mix(2), 255})
	}
	return colours
}
