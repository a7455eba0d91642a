// What instrumented Go calls. UTF_SABOTAGE is the site that is on, and UTF_REACHED a file for those that run.
// Each package gets a copy, so no name here may be one of its own.

package sabotaged

import (
	utferrors "errors"
	utfmath "math"
	utfos "os"
	utfreflect "reflect"
	utfstrconv "strconv"
	utfsync "sync"
	utfunsafe "unsafe"
)

const utfDepth = 6

var (
	utfActive, _ = utfstrconv.Atoi(utfos.Getenv("UTF_SABOTAGE"))
	utfLog, _    = utfos.OpenFile(utfos.Getenv("UTF_REACHED"), utfos.O_WRONLY|utfos.O_APPEND, 0)
	utfSeen      utfsync.Map
)

func utfAt(site int) bool {
	if utfLog != nil {
		if _, known := utfSeen.LoadOrStore(site, true); !known {
			utfLog.WriteString(utfstrconv.Itoa(site) + "\n")
		}
	}
	return site == utfActive
}

// utfChange takes pointers to a function's results. A site counts as run only where it makes a difference.
// The site after it gives an error where there was none.
func utfChange(site int, results ...interface{}) {
	if site != utfActive && site+1 != utfActive && utfLog == nil {
		return
	}
	for _, result := range results {
		if err, isError := result.(*error); isError && *err == nil && utfAt(site+1) {
			*err = utferrors.New("sabotaged")
		}
		value := utfreflect.ValueOf(result).Elem()
		if utfWrong(value, utfDepth, false) && utfAt(site) {
			utfWrong(value, utfDepth, true)
		}
	}
}

// utfWrong says whether it can change a value, and does so if asked. What the value points to is copied first.
func utfWrong(value utfreflect.Value, depth int, does bool) bool {
	if depth < 0 {
		return false
	}
	var other interface{}
	switch kind := value.Kind(); {
	case kind == utfreflect.Bool:
		other = !value.Bool()
	case kind >= utfreflect.Int && kind <= utfreflect.Int64:
		other = value.Int() + 1
	case kind >= utfreflect.Uint && kind <= utfreflect.Uint64:
		other = value.Uint() + 1
	case kind == utfreflect.Float32 || kind == utfreflect.Float64:
		other = value.Float() + utfmath.Abs(value.Float()) + 1
	case kind == utfreflect.String:
		other = "~" + value.String() + "~"
	case kind == utfreflect.Slice:
		if does {
			longer := utfreflect.AppendSlice(utfreflect.MakeSlice(value.Type(), 0, 0), value)
			value.Set(utfreflect.Append(longer, utfreflect.Zero(value.Type().Elem())))
			for index := 0; index < value.Len(); index++ {
				utfWrong(value.Index(index), depth-1, true)
			}
		}
		return true
	case kind == utfreflect.Map && value.Len() > 0:
		twin, can := utfreflect.MakeMap(value.Type()), false
		// Without the entries, which another goroutine may be writing.
		if !does {
			return utfWrong(utfreflect.New(value.Type().Elem()).Elem(), depth-1, false)
		}
		for entries := value.MapRange(); entries.Next(); {
			part := utfCopy(entries.Value())
			can = utfWrong(part, depth-1, true) || can
			twin.SetMapIndex(entries.Key(), part)
		}
		value.Set(twin)
		return can
	case kind == utfreflect.Interface && !value.IsNil() && value.NumMethod() == 0:
		part := utfCopy(value.Elem())
		can := utfWrong(part, depth-1, does)
		if does {
			value.Set(part)
		}
		return can
	case kind == utfreflect.Ptr && !value.IsNil():
		if does {
			twin := utfreflect.New(value.Type().Elem())
			twin.Elem().Set(value.Elem())
			value.Set(twin)
			return utfWrong(value.Elem(), depth-1, true)
		}
		return utfWrong(utfreflect.New(value.Type().Elem()).Elem(), depth-1, false)
	case kind == utfreflect.Struct && value.Type().PkgPath() != "sync":
		can := false
		for index := 0; index < value.NumField(); index++ {
			field := value.Field(index)
			// A private pointer mostly leads to a service, such as a file or a time zone.
			if field.Kind() == utfreflect.Ptr && value.Type().Field(index).PkgPath != "" {
				continue
			}
			can = utfWrong(utfreflect.NewAt(field.Type(), utfunsafe.Pointer(field.UnsafeAddr())).Elem(), depth-1, does) || can
		}
		return can
	default:
		return false
	}
	if does {
		value.Set(utfreflect.ValueOf(other).Convert(value.Type()))
	}
	return true
}

// utfCopy gives a value that can be set.
func utfCopy(value utfreflect.Value) utfreflect.Value {
	twin := utfreflect.New(value.Type()).Elem()
	twin.Set(value)
	return twin
}
