/* What the templates of both C++ libraries call in order to throw. No handler can be reached: see guarded_calls.c. */
#include "format.h"

enum { MESSAGE_SIZE = 512 };

#define PLAIN(name, type) ADAPT(void, name, void) { cannot_throw("std::" #type, NULL); }
#define WITH_TEXT(name, type) ADAPT(void, name, const char *what) { cannot_throw("std::" #type, what); }

PLAIN(_ZSt17__throw_bad_allocv, bad_alloc)
PLAIN(_ZSt28__throw_bad_array_new_lengthv, bad_array_new_length)
PLAIN(_ZSt16__throw_bad_castv, bad_cast)
PLAIN(_ZSt21__throw_bad_exceptionv, bad_exception)
PLAIN(_ZSt25__throw_bad_function_callv, bad_function_call)
PLAIN(_ZSt18__throw_bad_typeidv, bad_typeid)
PLAIN(_ZSt20__throw_system_errori, system_error)
WITH_TEXT(_ZSt20__throw_domain_errorPKc, domain_error)
WITH_TEXT(_ZSt24__throw_invalid_argumentPKc, invalid_argument)
WITH_TEXT(_ZSt20__throw_length_errorPKc, length_error)
WITH_TEXT(_ZSt19__throw_logic_errorPKc, logic_error)
WITH_TEXT(_ZSt20__throw_out_of_rangePKc, out_of_range)
WITH_TEXT(_ZSt22__throw_overflow_errorPKc, overflow_error)
WITH_TEXT(_ZSt19__throw_range_errorPKc, range_error)
WITH_TEXT(_ZSt21__throw_runtime_errorPKc, runtime_error)
WITH_TEXT(_ZSt23__throw_underflow_errorPKc, underflow_error)

ADAPT(void, _ZSt24__throw_out_of_range_fmtPKcz, const char *format, ...) {
    char what[MESSAGE_SIZE] = "";
    print_to_buffer(what, sizeof what - 1, MINGW, format, ARGUMENTS_AFTER(format));
    cannot_throw("std::out_of_range", what);
}

ALSO_AS("$_Xbad_alloc.std..YAXXZ", "_ZSt17__throw_bad_allocv");
ALSO_AS("$_Xbad_function_call.std..YAXXZ", "_ZSt25__throw_bad_function_callv");
ALSO_AS("$_Xinvalid_argument.std..YAXPEBD.Z", "_ZSt24__throw_invalid_argumentPKc");
ALSO_AS("$_Xlength_error.std..YAXPEBD.Z", "_ZSt20__throw_length_errorPKc");
ALSO_AS("$_Xout_of_range.std..YAXPEBD.Z", "_ZSt20__throw_out_of_rangePKc");
ALSO_AS("$_Xoverflow_error.std..YAXPEBD.Z", "_ZSt22__throw_overflow_errorPKc");
ALSO_AS("$_Xruntime_error.std..YAXPEBD.Z", "_ZSt21__throw_runtime_errorPKc");
