package main

import "strings"

// operation is one row of the table that every kernel is generated from.
type operation struct {
	kind       string
	name       string
	constraint string
	expression string // of x[i] and y[i]
	vectors    []vector
}

// vector is AVX2 code for some types. It finds its operands in the register A
// and at the address B, and leaves the result in A. T and U are spare, ZERO
// holds zeros, and ONE holds a 1 in each element. A ? stands for the suffix of
// each type's instructions.
type vector struct{ types, code string }

const (
	signed   = "Int8 Int16 Int32"
	unsigned = "Uint8 Uint16 Uint32"
	integers = signed + " Int64 " + unsigned + " Uint64"
	floats   = "Float32 Float64"

	// Each leaves all ones in A and T where the operand was zero.
	falsehoods = "VPCMPEQ? ZERO, A, A; VPCMPEQ? B, ZERO, T; "
)

var operations = []operation{
	{"Sum", "sum", "number", "x[i] + y[i]", []vector{
		{integers, "VPADD? B, A, A"},
		{floats + " Complex64 Complex128", "VADD? B, A, A"},
	}},
	{"Prod", "product", "number", "x[i] * y[i]", []vector{
		{"Int16 Int32 Uint16 Uint32", "VPMULL? B, A, A"},
		{floats, "VMUL? B, A, A"},
	}},
	// The processor's minimum is its second operand for a NaN or two zeros. Both
	// orders together give Go's: a NaN wins, and -0 is below +0.
	{"Min", "minimum", "Real", "min(x[i], y[i])", []vector{
		{signed, "VPMINS? B, A, A"},
		{unsigned, "VPMINU? B, A, A"},
		{"Int64", "VMOVDQU B, T; VPCMPGTQ T, A, U; VPBLENDVB U, T, A, A"},
		{floats, "VMOVDQU B, T; VMIN? T, A, U; VMIN? A, T, A; VOR? U, A, A"},
	}},
	{"Max", "maximum", "Real", "max(x[i], y[i])", []vector{
		{signed, "VPMAXS? B, A, A"},
		{unsigned, "VPMAXU? B, A, A"},
		{"Int64", "VMOVDQU B, T; VPCMPGTQ A, T, U; VPBLENDVB U, T, A, A"},
		{floats, "VMOVDQU B, T; VMAX? T, A, U; VMAX? A, T, A; VCMP? $3, U, A, T; VAND? U, A, A; VOR? T, A, A"},
	}},
	{"LAnd", "logicalAnd", "Integer", "truth[T](x[i] != 0 && y[i] != 0)", []vector{
		{integers, falsehoods + "VPOR T, A, A; VPANDN ONE, A, A"},
	}},
	{"LOr", "logicalOr", "Integer", "truth[T](x[i] != 0 || y[i] != 0)", []vector{
		{integers, falsehoods + "VPAND T, A, A; VPANDN ONE, A, A"},
	}},
	{"LXor", "logicalXor", "Integer", "truth[T]((x[i] != 0) != (y[i] != 0))", []vector{
		{integers, falsehoods + "VPXOR T, A, A; VPAND ONE, A, A"},
	}},
	{"BAnd", "bitAnd", "Integer", "x[i] & y[i]", []vector{{integers, "VPAND B, A, A"}}},
	{"BOr", "bitOr", "Integer", "x[i] | y[i]", []vector{{integers, "VPOR B, A, A"}}},
	{"BXor", "bitXor", "Integer", "x[i] ^ y[i]", []vector{{integers, "VPXOR B, A, A"}}},
}

var suffixes = map[string]string{
	"Int8": "B", "Int16": "W", "Int32": "D", "Int64": "Q",
	"Uint8": "B", "Uint16": "W", "Uint32": "D", "Uint64": "Q",
	"Float32": "PS", "Float64": "PD", "Complex64": "PS", "Complex128": "PD",
}

// codeFor returns the instructions for one type.
func (v vector) codeFor(typeName string) string {
	code := v.code
	if strings.Contains(code, "ONE") {
		code = "VPCMPEQB ONE, ONE, ONE; VPSUB? ONE, ZERO, ONE | " + code
	}
	return strings.ReplaceAll(code, "?", suffixes[typeName])
}
