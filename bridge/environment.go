package main

// #include <stdlib.h>
import "C"

import (
	"os"
	"unsafe"
)

var routingVariables = []string{
	"DH_ROUTING_KEY", "DH_ROUTING_CA",
	"DH_ETCD_USER", "DH_ETCD_PASSWORD", "DH_ETCD_CA", "DH_ETCD_CERT", "DH_ETCD_KEY", "DH_ETCD_CACHE",
}

// refreshEnvironment lets Go see what the program has put in os.environ since the import, when Go copied the
// environment. The caller holds the GIL, so that Python changes nothing meanwhile.
func refreshEnvironment(names []string) {
	for _, name := range names {
		key := C.CString(name)
		value := C.getenv(key)
		C.free(unsafe.Pointer(key))
		if old, set := os.LookupEnv(name); value == nil && set {
			_ = os.Unsetenv(name)
		} else if value != nil && C.GoString(value) != old {
			_ = os.Setenv(name, C.GoString(value)) // it came from the environment, so it is valid there
		}
	}
}
