// Implements `print`, and `write` to the standard units. Each item is a piece for the host's
// printf(), which joins the pieces of a statement.
#include "device/fortran/fortran.h"

#include <ferry/kernel.h>

enum { MAX_GROUPS = 8, ERROR_UNIT = 0, OUTPUT_UNIT = 6, ABSENT = -1, UNLIMITED = INT32_MAX };

// The letter is 0 for list-directed output.
typedef struct edit {
    char letter;
    int width, digits, repeats;
} edit;

typedef struct statement {
    console *out;
    line_tag tag;
    const char *next, *end; // in the format
    const char *reversion;  // where the format starts again if items are left
    struct {
        const char *start;
        int repeats;
    } groups[MAX_GROUPS];
    int depth;
    edit current;
    bool follows_text, is_wrong;
} statement;

_Static_assert(sizeof(statement) <= FORTRAN_OUTPUT_BYTES, "the front end allocates a statement");

// The value is a double, an int64_t or an address, for a conversion such as "%*.*f".
OUT_OF_LINE static void put(statement *to, const char *format, int width, int digits,
                            uint64_t value) {
    const struct {
        int width, digits;
        uint64_t value;
    } arguments = {width, digits, value};
    ferry_write_record(to->out, &to->tag, format, &arguments);
}

static void put_text(statement *to, int width, const char *text, int length) {
    put(to, "%*.*s", width, length, (uintptr_t)text);
}

static char peek(statement *from) {
    while (from->next < from->end && *from->next == ' ')
        from->next++;
    char letter = from->next < from->end ? *from->next : ')';
    return letter >= 'a' && letter <= 'z' ? (char)(letter - 'a' + 'A') : letter;
}

static bool take(statement *from, char letter) {
    bool is_next = peek(from) == letter;
    from->next += is_next;
    return is_next;
}

OUT_OF_LINE static int take_number(statement *from, int if_absent) {
    int number = ABSENT;
    for (; peek(from) >= '0' && peek(from) <= '9'; from->next++)
        number = 10 * (number == ABSENT ? 0 : number) + *from->next - '0';
    return number == ABSENT ? if_absent : number;
}

// A doubled quote stands for one.
static void put_literal(statement *to, char quote) {
    for (bool goes_on = true; goes_on;) {
        const char *start = to->next;
        while (to->next < to->end && *to->next != quote)
            to->next++;
        goes_on = to->next + 1 < to->end && to->next[1] == quote;
        put_text(to, 0, start, (int)(to->next - start) + goes_on);
        to->next += 1 + goes_on;
    }
}

static void take_edit(statement *from, char letter, int repeats) {
    if (letter == 'E')
        take(from, 'S');
    from->current =
        (edit){letter == 'D' ? 'E' : letter, take_number(from, ABSENT), ABSENT, repeats};
    if (take(from, '.'))
        from->current.digits = take_number(from, 0);
    if (from->current.digits != ABSENT && take(from, 'E'))
        take_number(from, 0);
}

static void open_group(statement *to, const char *start, int repeats) {
    to->is_wrong |= to->depth == MAX_GROUPS;
    if (to->is_wrong)
        return;
    to->reversion = to->depth == 0 ? to->next : to->depth == 1 ? start : to->reversion;
    to->groups[to->depth].start = to->next;
    to->groups[to->depth++].repeats = repeats;
}

static void close_group(statement *to) {
    if (to->depth == 1) {
        put_text(to, 0, "\n", 1);
        to->next = to->reversion;
    } else if (--to->groups[to->depth - 1].repeats > 0) {
        to->next = to->groups[to->depth - 1].start;
    } else {
        to->depth--;
    }
}

static bool is_data_edit(char letter) {
    for (const char *known = "IFEDGAL"; *known; known++)
        if (*known == letter)
            return true;
    return false;
}

// Follows the format up to the next edit that takes an item, or to where it ends without one.
OUT_OF_LINE static void advance(statement *to, bool has_item) {
    for (int reversions = 0; !to->current.repeats && !to->is_wrong;) {
        const char *start = to->next;
        int count = take(to, '*') ? UNLIMITED : take_number(to, 1);
        char letter = peek(to);
        bool is_last = letter == ')' && to->depth == 1;
        to->next++;
        if (!has_item && (is_last || letter == ':' || is_data_edit(letter)))
            return;
        if (is_data_edit(letter))
            take_edit(to, letter, count);
        else if (letter == '(')
            open_group(to, start, count);
        else if (letter == ')' && to->depth > 0 && (reversions += is_last) < 2)
            close_group(to);
        else if (letter == '\'' || letter == '"')
            put_literal(to, letter);
        else if (letter == 'X')
            put_text(to, count, "", 0);
        else if (letter == '/')
            while (count-- > 0)
                put_text(to, 0, "\n", 1);
        else // Reals always have one digit before the point, which is what 1P asks for.
            to->is_wrong = letter != ',' && letter != ':' && (letter != 'P' || count != 1);
    }
}

// `letters` has the edits that suit the item, besides G.
OUT_OF_LINE static edit next_edit(statement *to, const char *letters) {
    if (!to->end) {
        put_text(to, !to->follows_text || *letters != 'A', "", 0);
        to->follows_text = *letters == 'A';
        return (edit){0, 0, ABSENT, 0};
    }
    advance(to, true);
    to->current.repeats--;
    to->is_wrong |= to->current.letter != 'G' && to->current.letter != letters[0] &&
                    to->current.letter != letters[1];
    return (edit){to->current.letter, to->current.width == ABSENT ? 0 : to->current.width,
                  to->current.digits, 0};
}

void __ferry_fortran_begin_output(statement *to, int unit, const char *format, size_t length) {
    if (unit != OUTPUT_UNIT && unit != ERROR_UNIT)
        __ferry_stop("devices can write only to the standard output", "", "", 0);
    *to = (statement){.out = __ferry_header()->console,
                      .tag = {OUTPUT_UNIT, ferry_global_id(0), false},
                      .next = format,
                      .end = format ? format + length : NULL};
}

int _FortranAioEndIoStatement(statement *to) {
    if (to->end)
        advance(to, false);
    if (to->is_wrong)
        __ferry_stop("a format does not suit its items, or devices do not support it",
                     "they have the edits I, F, E, ES, D, G, A, L, X, 1P, / and :", "", 0);
    to->tag.is_last = true;
    put_text(to, 0, "\n", 1);
    return 0;
}

bool _FortranAioOutputInteger64(statement *to, int64_t value) {
    edit form = next_edit(to, "I");
    put(to, "%*.*lld", form.width, form.letter == 'I' ? form.digits : ABSENT, (uint64_t)value);
    return true;
}

bool _FortranAioOutputInteger32(statement *to, int32_t value) {
    return _FortranAioOutputInteger64(to, value);
}

bool _FortranAioOutputInteger16(statement *to, int16_t value) {
    return _FortranAioOutputInteger64(to, value);
}

bool _FortranAioOutputInteger8(statement *to, int8_t value) {
    return _FortranAioOutputInteger64(to, value);
}

// These many digits tell any two values apart.
enum { DIGITS_OF_FLOAT = 9, DIGITS_OF_DOUBLE = 17 };

static bool put_real(statement *to, double value, int all_digits) {
    edit form = next_edit(to, "FE");
    put(to,
        form.letter == 'F'   ? "%#*.*f"
        : form.letter == 'E' ? "%#*.*E"
                             : "%*.*G",
        form.width, form.digits == ABSENT ? all_digits : form.digits,
        __builtin_bit_cast(uint64_t, value));
    return true;
}

bool _FortranAioOutputReal64(statement *to, double value) {
    return put_real(to, value, DIGITS_OF_DOUBLE);
}

bool _FortranAioOutputReal32(statement *to, float value) {
    return put_real(to, (double)value, DIGITS_OF_FLOAT);
}

static bool put_complex(statement *to, double real, double imaginary, int all_digits) {
    if (to->end)
        return put_real(to, real, all_digits) && put_real(to, imaginary, all_digits);
    next_edit(to, "FE");
    put(to, "(%*.*G,", 0, all_digits, __builtin_bit_cast(uint64_t, real));
    put(to, "%*.*G)", 0, all_digits, __builtin_bit_cast(uint64_t, imaginary));
    return true;
}

bool _FortranAioOutputComplex64(statement *to, double real, double imaginary) {
    return put_complex(to, real, imaginary, DIGITS_OF_DOUBLE);
}

bool _FortranAioOutputComplex32(statement *to, float real, float imaginary) {
    return put_complex(to, (double)real, (double)imaginary, DIGITS_OF_FLOAT);
}

bool _FortranAioOutputLogical(statement *to, bool value) {
    put_text(to, next_edit(to, "L").width, value ? "T" : "F", 1);
    return true;
}

bool _FortranAioOutputAscii(statement *to, const char *text, size_t length) {
    int width = next_edit(to, "A").width;
    put_text(to, width, text, width && width < (int)length ? width : (int)length);
    return true;
}

static int64_t integer_at(const void *element, uint64_t bytes) {
    return bytes == sizeof(int64_t)   ? *(const int64_t *)element
           : bytes == sizeof(int32_t) ? *(const int32_t *)element
           : bytes == sizeof(int16_t) ? *(const int16_t *)element
                                      : *(const int8_t *)element;
}

OUT_OF_LINE static void put_element(statement *to, const void *element, int type, uint64_t bytes) {
    const float *floats = element;
    const double *doubles = element;
    if (type >= TYPE_INTEGER_1 && type <= TYPE_INTEGER_8)
        _FortranAioOutputInteger64(to, integer_at(element, bytes));
    else if (type == TYPE_LOGICAL_1 || (type >= TYPE_LOGICAL_2 && type <= TYPE_LOGICAL_8))
        _FortranAioOutputLogical(to, integer_at(element, bytes));
    else if (type == TYPE_REAL_4)
        _FortranAioOutputReal32(to, *floats);
    else if (type == TYPE_REAL_8)
        _FortranAioOutputReal64(to, *doubles);
    else if (type == TYPE_COMPLEX_4)
        _FortranAioOutputComplex32(to, floats[0], floats[1]);
    else if (type == TYPE_COMPLEX_8)
        _FortranAioOutputComplex64(to, doubles[0], doubles[1]);
    else if (type == TYPE_CHARACTER)
        _FortranAioOutputAscii(to, element, bytes);
    else
        to->is_wrong = true;
}

bool _FortranAioOutputDescriptor(statement *to, const fortran_descriptor *array) {
    for (uint64_t i = 0, count = fortran_element_count(array); i < count; i++)
        put_element(to, element_at(array, i), array->type, array->element_bytes);
    return true;
}
