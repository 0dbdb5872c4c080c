package cloud

import "reflect"

// deepCopy copies one of the SDK's outputs, and all that its exported fields point to. The SDK has no function for that.
func deepCopy(value any) any {
	unshare(reflect.ValueOf(&value).Elem())
	return value
}

// unshare replaces each pointer, slice and map in a settable value with a copy.
func unshare(value reflect.Value) {
	switch value.Kind() {
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); field.CanSet() {
				unshare(field)
			}
		}
	case reflect.Pointer:
		if !value.IsNil() {
			value.Set(copyOf(value.Elem()).Addr())
		}
	case reflect.Interface:
		if !value.IsNil() {
			value.Set(copyOf(value.Elem()))
		}
	case reflect.Slice:
		if !value.IsNil() {
			value.Set(reflect.AppendSlice(reflect.MakeSlice(value.Type(), 0, value.Len()), value))
			for i := range value.Len() {
				unshare(value.Index(i))
			}
		}
	case reflect.Map:
		if !value.IsNil() {
			entries := reflect.MakeMapWithSize(value.Type(), value.Len())
			for key, entry := range value.Seq2() {
				entries.SetMapIndex(key, copyOf(entry))
			}
			value.Set(entries)
		}
	}
}

func copyOf(value reflect.Value) reflect.Value {
	copied := reflect.New(value.Type()).Elem()
	copied.Set(value)
	unshare(copied)
	return copied
}
