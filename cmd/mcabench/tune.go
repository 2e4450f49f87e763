package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gomca/gomca/internal/tools/bench"
)

const (
	// tunedFile is what tune writes under --out.
	tunedFile = "tuned.conf"
	// tuneTime is the default of --time for tune, which runs hundreds of rows.
	tuneTime = 20 * time.Millisecond
)

func (o *options) runTune(ctx context.Context) error {
	if o.json || o.markdown {
		return errors.New("tune prints a parameter file, and has no other format")
	}
	names, err := bench.ChooseTunables(o.names, o.MCA)
	if err != nil {
		return err
	}
	if o.list {
		_, err = fmt.Println(strings.Join(names, "\n"))
		return err
	}
	sizes, err := o.parseSizes()
	if err != nil {
		return err
	}
	if err := o.locate(); err != nil {
		return err
	}
	file, err := bench.Tune(ctx, bench.TuneOptions{Names: names, Ranks: o.ranks, Sizes: sizes}, o.Options)
	if ctx.Err() != nil {
		return errors.New("interrupted; no file has been written")
	}
	if err != nil {
		return err
	}
	_, err = fmt.Print(file)
	if o.outDir != "" {
		err = errors.Join(err, os.WriteFile(filepath.Join(o.outDir, tunedFile), []byte(file), 0o666))
	}
	return err
}
