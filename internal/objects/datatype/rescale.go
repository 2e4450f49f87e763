package datatype

// ExternalBasicSize is the size of a basic type in external32, for Rescale.
func ExternalBasicSize(basic *Type) (int, error) { return basic.ExternalSize(), nil }

// Rescale makes t again from basic types of other sizes, which need no alignment,
// as it lies in a file of another representation. Displacements that were given in
// items scale with them, and those given in bytes stay.
func (t *Type) Rescale(size func(basic *Type) (int, error)) (*Type, error) {
	r := rescaler{size: size, made: map[*Type]*Type{}}
	return r.rescale(t)
}

type rescaler struct {
	size func(basic *Type) (int, error)
	made map[*Type]*Type
}

func (r *rescaler) rescale(t *Type) (*Type, error) {
	if made := r.made[t]; made != nil {
		return made, nil
	}
	olds := t.recipe.types
	if t.recipe.combiner == Named {
		for _, m := range t.members {
			for range m.count {
				olds = append(olds, m.of)
			}
		}
	}
	news := make([]*Type, len(olds))
	for i, old := range olds {
		var err error
		news[i], err = r.rescale(old)
		if err != nil {
			return nil, err
		}
	}
	made, err := r.construct(t, news)
	r.made[t] = made
	return made, err
}

// construct calls the constructor of t with other types.
func (r *rescaler) construct(t *Type, types []*Type) (*Type, error) {
	arg := func(i int) []int { return t.recipe.arguments[i].values }
	switch t.recipe.combiner {
	case ByDup:
		return Dup(types[0]), nil
	case ByResized:
		return Resized(types[0], arg(0)[0], arg(0)[1])
	case ByContiguous:
		return Contiguous(arg(0)[0], types[0])
	case ByVector:
		return Vector(arg(0)[0], arg(0)[1], arg(0)[2], types[0])
	case ByHvector:
		return Hvector(arg(0)[0], arg(0)[1], arg(1)[0], types[0])
	case ByIndexed:
		return Indexed(arg(1), arg(2), types[0])
	case ByHindexed:
		return Hindexed(arg(1), arg(2), types[0])
	case ByIndexedBlock:
		return IndexedBlock(arg(0)[1], arg(1), types[0])
	case ByHindexedBlock:
		return HindexedBlock(arg(0)[1], arg(1), types[0])
	case ByStruct:
		return Struct(arg(1), arg(2), types)
	case BySubarray:
		return Subarray(arg(1), arg(2), arg(3), arg(4)[0], types[0])
	case ByDarray:
		return Darray(arg(0)[0], arg(0)[1], arg(1), arg(2), arg(3), arg(4), arg(5)[0], types[0])
	}
	if len(types) == 2 {
		return Pair(t.id, types[0], types[1]), nil
	}
	size, err := r.size(t)
	return Basic(t.id, size, 1), err
}
