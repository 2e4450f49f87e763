package cabi

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/tool"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/params"
)

// The control variables are the parameters, in the order of the inventory.

// controlHandle is a parameter, with the number of items that a buffer for it holds.
type controlHandle struct {
	tool.Parameter
	count int
}

const (
	// textRoom is the least room for the value of a parameter that is text.
	textRoom = 2048
	// firstEnumeration is the handle of the first parameter's, if that has one.
	firstEnumeration = 1 << 12
)

// controls needs the lock of tools.
var controls *tool.Inventory

func takeControls() error {
	if controls != nil {
		return nil
	}
	if running.Load() == nil {
		copyEnvironment()
	}
	var err error
	controls, err = tool.Take(nil)
	return err
}

func controlAt(index int) (p tool.Parameter, err error) {
	if err := takeControls(); err != nil {
		return p, err
	}
	if err := checkIndex("control variable", index, len(controls.Parameters)); err != nil {
		return p, err
	}
	return controls.Parameters[index], nil
}

func controlType(p tool.Parameter) handle {
	switch p.Kind {
	case params.KindInt, params.KindBool, params.KindEnum, params.KindVerbosity:
		return mpiInt
	case params.KindSize:
		return mpiUnsignedLongLong
	case params.KindFloat, params.KindDuration:
		return mpiDouble
	}
	return mpiChar
}

func isEnumerated(p tool.Parameter) bool {
	return p.Kind == params.KindBool || p.Kind == params.KindEnum
}

func cvarGetNum(n *int32) error {
	if err := takeControls(); err != nil {
		return err
	}
	*n = int32(len(controls.Parameters))
	return nil
}

func cvarGetIndex(name string, out *int32) error {
	if err := takeControls(); err != nil {
		return err
	}
	index, err := controls.Index(name)
	if err != nil {
		return noSuchName("control variable", name)
	}
	*out = int32(index)
	return nil
}

func cvarGetInfo(index int, a about, scope *int32) error {
	p, err := controlAt(index)
	if err != nil {
		return err
	}
	var enumeration address
	if isEnumerated(p) {
		enumeration = address(firstEnumeration + index)
	}
	a.tell(p.Name, p.Help, p.Level, controlType(p), enumeration)
	if p.Fixed || controls.Late {
		tell(scope, mpiTScopeReadonly)
	} else {
		tell(scope, mpiTScopeAllEq)
	}
	return nil
}

func enumerationOf(h address) (tool.Parameter, error) {
	p, err := controlAt(int(h) - firstEnumeration)
	if err != nil || !isEnumerated(p) {
		return p, errclass.ToolInvalidHandle.Errorf("%#x is no enumeration", uintptr(h))
	}
	return p, nil
}

func enumGetInfo(h address, n *int32, name toolText) error {
	p, err := enumerationOf(h)
	if err != nil {
		return err
	}
	tell(n, int32(len(p.Enumerate())))
	name.tell(p.Name)
	return nil
}

func enumGetItem(h address, index int, value *int32, name toolText) error {
	p, err := enumerationOf(h)
	if err != nil {
		return err
	}
	choices := p.Enumerate()
	if err := checkIndex("item", index, len(choices)); err != nil {
		return err
	}
	tell(value, int32(choices[index].Number))
	name.tell(choices[index].Word)
	return nil
}

// controlValue is in plain spelling, which always parses.
func controlValue(p tool.Parameter) (string, error) {
	if running.Load() == nil {
		copyEnvironment()
	}
	values, err := controls.Values()
	return values.Text(p.Spec), err
}

func cvarHandleAlloc(index int, out address, count *int32) error {
	p, err := controlAt(index)
	if err != nil {
		return err
	}
	c := &controlHandle{p, 1}
	if controlType(p) == mpiChar {
		text, err := controlValue(p)
		if err != nil {
			return err
		}
		c.count = max(textRoom, len(text)+1)
	}
	h, err := newToolHandle(out)
	if err != nil {
		return err
	}
	tools.controls[h] = c
	tell(count, int32(c.count))
	return nil
}

func cvarHandleFree(ref address) error {
	return freeToolHandle(tools.controls, ref, errclass.ToolInvalidHandle)
}

func controlWithBuffer(h, buf address) (*controlHandle, error) {
	c, err := findToolHandle(tools.controls, h, errclass.ToolInvalidHandle)
	if err == nil && buf.null() {
		err = nullArgument("buf")
	}
	return c, err
}

func cvarRead(h, buf address) error {
	c, err := controlWithBuffer(h, buf)
	if err != nil {
		return err
	}
	text, err := controlValue(c.Parameter)
	if err != nil {
		return err
	}
	switch word := uintptr(buf); c.Kind {
	case params.KindBool, params.KindEnum:
		*at[int32](word) = int32(slices.Index(c.Words(), text))
	case params.KindInt, params.KindVerbosity:
		n, _ := strconv.Atoi(text)
		*at[int32](word) = int32(min(max(n, math.MinInt32), math.MaxInt32))
	case params.KindSize:
		*at[uint64](word), _ = strconv.ParseUint(text, 10, 64)
	case params.KindFloat:
		*at[float64](word), _ = strconv.ParseFloat(text, 64)
	case params.KindDuration:
		d, _ := time.ParseDuration(text)
		*at[float64](word) = d.Seconds()
	default:
		buf.put(text, c.count)
	}
	return nil
}

func cvarWrite(h, buf address) error {
	c, err := controlWithBuffer(h, buf)
	if err != nil {
		return err
	}
	text, err := c.spell(buf)
	if err != nil {
		return err
	}
	err = c.Set(text)
	switch {
	case errors.Is(err, tool.ErrFixed):
		return errclass.ToolSetNever.Errorf("%v", err)
	case errors.Is(err, core.ErrTooLate):
		return errclass.ToolSetNotNow.Errorf("%s: %v", c.Name, err)
	}
	return err
}

// spell writes the value in a buffer as a user would.
func (c *controlHandle) spell(buf address) (string, error) {
	switch word := uintptr(buf); c.Kind {
	case params.KindBool, params.KindEnum:
		words, n := c.Words(), *at[int32](word)
		if uint(n) >= uint(len(words)) {
			return "", badArgument("%d is none of the %d values of %s", n, len(words), c.Name)
		}
		return words[n], nil
	case params.KindInt, params.KindVerbosity:
		return strconv.Itoa(int(*at[int32](word))), nil
	case params.KindSize:
		return strconv.FormatUint(*at[uint64](word), 10), nil
	case params.KindFloat, params.KindDuration: // a duration's bare number counts seconds
		return strconv.FormatFloat(*at[float64](word), 'f', -1, 64), nil
	}
	text := buf.string()
	if len(text) >= c.count {
		return "", badArgument("the value has %d bytes, and the limit is %d", len(text), c.count-1)
	}
	return text, nil
}
