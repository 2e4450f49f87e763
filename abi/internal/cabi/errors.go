package cabi

import (
	"github.com/gomca/gomca/internal/objects/errclass"
)

func badArgument(format string, args ...any) error {
	return errclass.Arg.Errorf("invalid argument: "+format, args...)
}

func nullArgument(name string) error { return badArgument("%s is a null pointer", name) }

func errorClass(code int, out *int32) error {
	class, err := errclass.Code(code).Class()
	if err == nil {
		*out = int32(class)
	}
	return err
}

func errorString(code int, out address, length *int32) error {
	text, err := errclass.Code(code).Text()
	if err == nil {
		*length = out.put(text, mpiMaxErrorString)
	}
	return err
}

func addErrorClass(out *int32) error {
	*out = int32(errclass.AddClass())
	return nil
}

func addErrorCode(class int, out *int32) error {
	code, err := errclass.AddCode(errclass.Code(class))
	if err == nil {
		*out = int32(code)
	}
	return err
}

func addErrorString(code int, text string) error {
	if len(text) >= mpiMaxErrorString {
		return badArgument("the string has %d bytes, and the limit is %d", len(text), mpiMaxErrorString-1)
	}
	return errclass.Code(code).SetText(text)
}

func removeErrorString(code int) error { return errclass.Code(code).SetText("") }

func removeErrorCode(isClass bool, code int) error { return errclass.Code(code).Remove(isClass) }
