#include "function_ufunc.h"

#include <fenv.h>

static const char loop_name[] = "numpy_1.24_ufunc_call_info";

dh_ufunc_loop *dh_ufunc_loop_of(PyObject *capsule) {
	if (!PyCapsule_IsValid(capsule, loop_name)) return NULL;
	dh_ufunc_loop *loop = PyCapsule_GetPointer(capsule, loop_name);
	return loop->requires_pyapi ? NULL : loop;
}

int dh_run_ufunc(const dh_ufunc_loop *loop, dh_operands operands, Py_ssize_t rows) {
	const int watched = FE_DIVBYZERO | FE_OVERFLOW | FE_INVALID;
	if (fetestexcept(watched)) feclearexcept(watched);
	int status;
	// A loop takes the GIL to raise.
	PARKED_AT_EXIT(status = loop->run(loop->context, (char *const *)operands.starts, &rows, operands.strides, loop->auxdata));
	int raised = loop->no_floatingpoint_errors ? 0 : fetestexcept(watched);
	return (status < 0 ? DH_LOOP_FAILED : 0) | (raised & FE_DIVBYZERO ? DH_DIVIDED_BY_ZERO : 0) |
		(raised & FE_OVERFLOW ? DH_OVERFLOWED : 0) | (raised & FE_INVALID ? DH_INVALID : 0);
}

PyObject *dh_call_ufunc(PyObject *ufunc, PyObject *arguments, PyObject *out) {
	PyObject *result, *keywords = Py_BuildValue("{sO}", "out", out);
	if (keywords == NULL) return NULL;
	PARKED_AT_EXIT(result = PyObject_Call(ufunc, arguments, keywords));
	Py_DECREF(keywords);
	return result;
}
