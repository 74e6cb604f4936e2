package predicate

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// fields declares an object type to CEL. Unlike reflection, it lets a field be lazy, and fail.
type fields map[string]*types.FieldType

func field[T any](celType *types.Type, get func(T) any) *types.FieldType {
	return fallible(celType, func(target T) (any, error) { return get(target), nil })
}

func fallible[T any](celType *types.Type, get func(T) (any, error)) *types.FieldType {
	return &types.FieldType{
		Type:  celType,
		IsSet: func(any) bool { return true },
		GetFrom: func(target any) (any, error) {
			typed, ok := target.(T)
			if !ok {
				return nil, fmt.Errorf("a %T has no such field", target)
			}
			return get(typed)
		},
	}
}

// provider adds the object types to CEL's own.
type provider struct{ *types.Registry }

func (p provider) FindStructType(name string) (*types.Type, bool) {
	if objectFields[name] != nil {
		return types.NewTypeTypeWithParam(types.NewObjectType(name)), true
	}
	return p.Registry.FindStructType(name)
}

func (p provider) FindStructFieldNames(name string) ([]string, bool) {
	if declared := objectFields[name]; declared != nil {
		return slices.Sorted(maps.Keys(declared)), true
	}
	return p.Registry.FindStructFieldNames(name)
}

func (p provider) FindStructFieldType(name, fieldName string) (*types.FieldType, bool) {
	if declared := objectFields[name]; declared != nil {
		return declared[fieldName], declared[fieldName] != nil
	}
	return p.Registry.FindStructFieldType(name, fieldName)
}

type adapter struct{}

func (adapter) NativeToValue(value any) ref.Val {
	if celType := objectType(value); celType != nil {
		return object{celType, value}
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

type object struct {
	celType *types.Type
	value   any
}

func (o object) Type() ref.Type { return o.celType }
func (o object) Value() any     { return o.value }

func (o object) Equal(other ref.Val) ref.Val {
	return types.Bool(o.value == other.Value())
}

func (o object) ConvertToNative(reflect.Type) (any, error) {
	return nil, fmt.Errorf("a %s cannot be converted", o.celType)
}

func (o object) ConvertToType(to ref.Type) ref.Val {
	if to == types.TypeType {
		return o.celType
	}
	return types.NewErr("a %s cannot be converted to %s", o.celType, to.TypeName())
}

// Get serves a field of a value whose type the checker did not know.
func (o object) Get(name ref.Val) ref.Val {
	declared := objectFields[o.celType.TypeName()][fmt.Sprint(name.Value())]
	if declared == nil {
		return types.NewErr("a %s has no field %v", o.celType, name)
	}
	value, err := declared.GetFrom(o.value)
	if err != nil {
		return types.WrapErr(err)
	}
	return adapter{}.NativeToValue(value)
}

// pointers lists the items by address, which spares a copy of each and makes them comparable.
func pointers[T any](items []T) ref.Val {
	list := make([]ref.Val, len(items))
	for i := range items {
		list[i] = adapter{}.NativeToValue(&items[i])
	}
	return types.NewRefValList(adapter{}, list)
}

func listOf[T any](items []*T) ref.Val {
	list := make([]ref.Val, len(items))
	for i, item := range items {
		list[i] = adapter{}.NativeToValue(item)
	}
	return types.NewRefValList(adapter{}, list)
}
