package spec

var bindings = Chapter{Number: 19, Title: "Language bindings", File: "bindings", Rows: []Function{
	{
		Name:   "Type_create_f90_integer",
		Params: []Param{in("r", Int), out("newtype", Datatype)},
		Go:     "typeCreateF90Integer(r, newtype)",
	},
	{
		Name:   "Type_create_f90_real",
		Params: []Param{in("p", Int), in("r", Int), out("newtype", Datatype)},
		Go:     "typeCreateF90Real(mpiCombinerF90Real, p, r, newtype)",
	},
	{
		Name:   "Type_create_f90_complex",
		Params: []Param{in("p", Int), in("r", Int), out("newtype", Datatype)},
		Go:     "typeCreateF90Real(mpiCombinerF90Complex, p, r, newtype)",
	},
	{
		Name:   "Type_match_size",
		Params: []Param{in("typeclass", TypeClass), in("size", Int), out("datatype", Datatype)},
		Go:     "typeMatchSize(typeclass, size, datatype)",
	},
}}
