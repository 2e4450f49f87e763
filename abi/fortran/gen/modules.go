package main

import (
	"embed"
	"fmt"
	"log"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/gomca/gomca/abi/internal/spec"
)

//go:embed *.tmpl
var templates embed.FS

func render(name string) string {
	functions := template.FuncMap{
		"fields":             strings.Fields,
		"upper":              strings.ToUpper,
		"constants":          func() string { return constants(integers) },
		"extensionConstants": extensionConstants,
		"f08Constants":       func() string { return constants(f08) },
		"interfaces":         func() string { return interfaces(integers) },
		"f08Interfaces":      func() string { return interfaces(f08) },
		"descriptorNames":    descriptorNames,
		"notice":             func() string { return notice },
	}
	var text strings.Builder
	t := template.Must(template.New("").Funcs(functions).ParseFS(templates, "*.tmpl"))
	if err := t.ExecuteTemplate(&text, name, nil); err != nil {
		log.Fatal(err)
	}
	return text.String()
}

// constants declares those that have a value, in lines that are both fixed and free form.
func constants(b binding) (text string) {
	for _, d := range spec.StandardABI {
		if strings.HasSuffix(d.C, "*") || d.Family == spec.FortranStatus {
			continue
		}
		for _, c := range d.Constants {
			fortranType, value := "integer", fmt.Sprint(c.Value)
			switch {
			case strings.HasPrefix(c.Name, "T_"):
				continue
			case d.Family == spec.Limits && strings.HasPrefix(c.Name, "MAX_"): // C counts a terminator
				value = fmt.Sprint(c.Value - 1)
			case d.Family == spec.Displacements:
				fortranType = "integer(8)"
			case d.Style == spec.Cast && b == f08:
				fortranType, value = "type("+d.C+")", d.C+"("+value+")"
			}
			text += fmt.Sprintf("      %s, parameter :: MPI_%s = %s\n", fortranType, c.Name, value)
		}
	}
	return text
}

var prefixes = []string{"MPI_", "PMPI_"}

func interfaces(b binding) string {
	var text strings.Builder
	for _, p := range procedures() {
		if p.narrow() || !p.in(b) {
			continue
		}
		for _, prefix := range prefixes {
			generic, bodies := "", p.interfaceBody(prefix+p.specific(b), b, b == f08)
			switch {
			case b == f08:
				generic = prefix + p.generic()
			case p.givesMemory():
				generic = prefix + p.Name
				bodies += p.interfaceBody(generic+"_cptr", b, true)
			}
			fmt.Fprintf(&text, "  interface %s\n%s  end interface\n", generic, bodies)
		}
	}
	return text.String()
}

// generic is the name in mpi_f08. A large form has its own only where nothing but
// the interface of a callback tells it from the ordinary one.
func (p procedure) generic() string {
	if p.find(func(param spec.Param) bool { return param.Kind.Class == spec.CallbackClass }) != nil {
		return p.name()
	}
	return strings.TrimSuffix(p.Name, "_c")
}

// descriptorNames gives the procedures of the module mpi that take descriptors their
// usual names. A generic name would refuse an array's element where an array is due.
func descriptorNames() (text string) {
	for _, p := range procedures() {
		if p.narrow() || !p.in(integers) || !p.needsOriginal() {
			continue
		}
		for _, prefix := range prefixes {
			text += fmt.Sprintf(", &\n    %s%s => %[1]s%[3]s", prefix, p.Name, p.specific(integers))
		}
	}
	return text
}

var hostName = regexp.MustCompile(`MPI_\w+|c_ptr`)

// interfaceBody declares the procedure. With pointers, memory is given as a C pointer.
func (p procedure) interfaceBody(name string, b binding, pointers bool) string {
	var dummies, declarations []string
	for _, param := range p.dummies() {
		dummies = append(dummies, param.Name)
		declarations = append(declarations, p.declaration(param, b, pointers))
	}
	keyword := "subroutine"
	switch {
	case p.Result != nil:
		keyword = "function"
		declarations = append(declarations, numberTypes[p.Result.C]+" :: result")
	case p.hasIerror() && b == f08:
		dummies, declarations = append(dummies, "ierror"), append(declarations, "integer, optional, intent(out) :: ierror")
	case p.hasIerror():
		dummies, declarations = append(dummies, "ierror"), append(declarations, "integer :: ierror")
	}
	body := "      " + strings.Join(declarations, "\n      ") + "\n"
	if imports := slices.Compact(slices.Sorted(slices.Values(hostName.FindAllString(body, -1)))); imports != nil {
		body = "      import :: " + strings.Join(imports, ", ") + "\n" + body
	}
	head := fmt.Sprintf("%s %s(%s)", keyword, name, strings.Join(dummies, ", "))
	if p.Result != nil {
		head += " result(result)"
	}
	if p.needsOriginal() {
		head += fmt.Sprintf(" bind(C, name=%q)", label(name))
	}
	return fmt.Sprintf("    %s\n%s    end %s\n", head, body, keyword)
}

var numberTypes = map[string]string{
	"int": "integer", "const int": "integer", "double": "real(8)",
	"MPI_Aint": "integer(MPI_ADDRESS_KIND)", "MPI_Offset": "integer(MPI_OFFSET_KIND)", "MPI_Count": "integer(MPI_COUNT_KIND)",
}

func (p procedure) declaration(param spec.Param, b binding, pointers bool) string {
	switch {
	case isChoice(param), param.Name == "buffer_addr" && b == integers:
		return p.choiceDeclaration(param, b)
	case param.Kind.Class == spec.CallbackClass && b == f08:
		return fmt.Sprintf("procedure(%s) :: %s", param.Kind.CType(p.form), param.Name)
	case param.Kind.Class == spec.CallbackClass:
		return "external :: " + param.Name
	}
	return fmt.Sprintf("%s%s :: %s%s", p.fortranType(param, b, pointers), p.intent(param, b), param.Name, shape(param, b))
}

// A buffer is a target, or gfortran would assume that no later call, such as MPI_Wait, can touch it.
func (p procedure) choiceDeclaration(param spec.Param, b binding) string {
	if !p.takesDescriptors(b) {
		return fmt.Sprintf("!GCC$ ATTRIBUTES NO_ARG_CHECK :: %s\n      type(*), target :: %[1]s(*)", param.Name)
	}
	attributes := ", target"
	if param.Kind == spec.Buffer && param.Direction == spec.In && !p.usesFirstElement() {
		attributes += ", intent(in)"
	}
	if b == f08 && p.needsOriginal() {
		attributes += ", asynchronous"
	}
	return fmt.Sprintf("type(*)%s :: %s(..)", attributes, param.Name)
}

func (p procedure) fortranType(param spec.Param, b binding, pointers bool) string {
	switch class := param.Kind.Class; {
	case isText(param):
		return "character(len=*)"
	case class == spec.LogicalClass:
		return "logical"
	case param.Kind == spec.Memory && pointers:
		return "type(c_ptr)"
	case class == spec.PointerClass:
		return numberTypes["MPI_Aint"]
	case class != spec.HandleClass && class != spec.StatusClass:
		return numberTypes[param.Kind.CType(p.form)]
	case b == f08:
		return "type(" + param.Kind.C + ")"
	}
	return "integer"
}

// intent(out) lets a compiler drop what a variable held, so it is only for those
// that are always written, and not for the old programs of the module mpi.
func (p procedure) intent(param spec.Param, b binding) string {
	alwaysWritten := param.Direction == spec.Out && !param.Array && !isText(param) &&
		!slices.Contains([]*spec.Kind{spec.Status, spec.Weights, spec.Value}, param.Kind)
	switch {
	case param.Direction == spec.In || p.Name == "Cancel":
		return ", intent(in)"
	case b == f08 && alwaysWritten:
		return ", intent(out)"
	}
	return ""
}

func shape(param spec.Param, b binding) string {
	switch {
	case param.Kind == spec.RankRange:
		return "(3, *)"
	case param.Kind.C == "char ***":
		return "(count, *)"
	case param.Kind == spec.Status && b == integers && param.Array:
		return "(MPI_STATUS_SIZE, *)"
	case param.Kind == spec.Status && b == integers:
		return "(MPI_STATUS_SIZE)"
	case param.Array || param.Kind == spec.Weights || param.Kind.C == "char **":
		return "(*)"
	}
	return ""
}
