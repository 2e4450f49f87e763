package errclass

import (
	"cmp"
	"sync"
)

// LastUsed is the highest code in use. It is a variable, since the attribute
// MPI_LASTUSEDCODE is its address. Only this package changes it.
var LastUsed = int32(LastCode)

var (
	mu     sync.Mutex
	added  = map[Code]*addedCode{}
	latest = map[Code]string{} // what went wrong when each class was last raised
)

// addedCode is a class or a code of the program's own.
type addedCode struct {
	class Code
	text  string
	codes int // of a class
}

func invalid(format string, code Code) error {
	return Arg.Errorf("invalid argument: "+format, int(code))
}

// Class returns the class of a code.
func (c Code) Class() (Code, error) {
	mu.Lock()
	defer mu.Unlock()
	switch {
	case c.Predefined():
		return c, nil
	case added[c] != nil:
		return added[c].class, nil
	}
	return 0, invalid("%d is no error code", c)
}

// Remember makes a message the Text of a predefined class, until its next error.
func (c Code) Remember(message string) {
	mu.Lock()
	defer mu.Unlock()
	if c.Predefined() {
		latest[c] = message
	}
}

// Text describes a code.
func (c Code) Text() (string, error) {
	mu.Lock()
	defer mu.Unlock()
	switch {
	case c.Predefined():
		return cmp.Or(latest[c], c.Error()), nil
	case added[c] != nil:
		return added[c].text, nil
	}
	return "", invalid("%d is no error code", c)
}

// SetText describes an added class or code. An empty text removes the description.
func (c Code) SetText(text string) error {
	mu.Lock()
	defer mu.Unlock()
	if added[c] == nil {
		return invalid("%d is no error code that the program has added", c)
	}
	added[c].text = text
	return nil
}

// AddClass returns a new class.
func AddClass() Code {
	mu.Lock()
	defer mu.Unlock()
	LastUsed++
	class := Code(LastUsed)
	added[class] = &addedCode{class: class}
	return class
}

// AddCode returns a new code of a class.
func AddCode(class Code) (Code, error) {
	mu.Lock()
	defer mu.Unlock()
	switch own := added[class]; {
	case own != nil && own.class == class:
		own.codes++
	case !class.Predefined():
		return 0, invalid("%d is no error class", class)
	}
	LastUsed++
	added[Code(LastUsed)] = &addedCode{class: class}
	return Code(LastUsed), nil
}

// Remove takes back an added class, or else an added code. It must have no text and no codes.
func (c Code) Remove(isClass bool) error {
	mu.Lock()
	defer mu.Unlock()
	own := added[c]
	if own == nil || isClass != (own.class == c) || own.text != "" || own.codes > 0 {
		return invalid("%d was not added as such, or still has a string or codes", c)
	}
	if class := added[own.class]; class != nil {
		class.codes--
	}
	delete(added, c)
	for Code(LastUsed) > LastCode && added[Code(LastUsed)] == nil {
		LastUsed--
	}
	return nil
}
