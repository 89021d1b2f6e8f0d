// Gives Fortran what flang's omp_lib lacks for `interop`, in a module that holds omp_lib too.
//
// A user's module may depend on it, so every run of flang gets it. A module's file is Fortran after
// a line with a checksum, so flang need not compile it.
#include "frontend/fortran/flang.h"

#include <inttypes.h>
#include <string.h>

#define QUERY(name, result)                                                       \
    "function " name "(interop,property_id,ret_code) bind(c,name=\"" name "\")\n" \
    "use,intrinsic::iso_c_binding,only:c_ptr\n"                                   \
    "integer(8),value::interop\n"                                                 \
    "integer(4),value::property_id\n"                                             \
    "integer(4),intent(out),optional::ret_code\n" result "::" name "\nend\n"

// These are the functions that clang calls for the construct.
#define ACTION(name, more)                                                \
    "subroutine ferry_interop_" name "(where,caller,object," more         \
    "device,count,list,nowait) bind(c,name=\"__tgt_interop_" name "\")\n" \
    "integer(8),value::where,list\n"                                      \
    "integer(4),value::caller," more "device,count,nowait\n"              \
    "integer(8)::object\nend\n"

// clang-format off
static const char module[] =
    "module " LATER_OMP_LIB "\n"
    "use omp_lib\n"
    "integer(4),parameter::omp_interop_property_kind=4_4,omp_interop_rc_kind=4_4\n"
    "integer(4),parameter::omp_ipr_fr_id=-1_4,omp_ipr_fr_name=-2_4,omp_ipr_vendor=-3_4,omp_ipr_vendor_name=-4_4\n"
    "integer(4),parameter::omp_ipr_device_num=-5_4,omp_ipr_platform=-6_4,omp_ipr_device=-7_4\n"
    "integer(4),parameter::omp_ipr_device_context=-8_4,omp_ipr_targetsync=-9_4,omp_ipr_first=-9_4\n"
    "integer(4),parameter::omp_irc_no_value=1_4,omp_irc_success=0_4,omp_irc_empty=-1_4,omp_irc_out_of_range=-2_4\n"
    "integer(4),parameter::omp_irc_type_int=-3_4,omp_irc_type_ptr=-4_4,omp_irc_type_str=-5_4,omp_irc_other=-6_4\n"
    "interface\n"
    QUERY("omp_get_interop_int", "integer(8)") QUERY("omp_get_interop_ptr", "type(c_ptr)")
    ACTION("init", "type,") ACTION("use", "") ACTION("destroy", "")
    "end interface\n"
    "end\n";
// clang-format on

// The checksum is FNV-1a.
void write_later_omp_lib(arena *memory) {
    static bool is_written;
    if (is_written)
        return;
    uint64_t sum = 0xcbf29ce484222325;
    for (const char *next = module; *next; next++)
        sum = (sum ^ (uint8_t)*next) * 0x100000001b3;
    write_for_flang(LATER_OMP_LIB ".mod",
                    text_span(arena_printf(memory, "\xef\xbb\xbf!mod$ v1 sum:%016" PRIx64 "\n%s",
                                           sum, module)));
    is_written = true;
}

bool needs_later_omp_lib(const char *text) {
    return strcasestr(text, "omp_get_interop_") || strcasestr(text, "omp_ipr_") ||
           strcasestr(text, "omp_irc_");
}
