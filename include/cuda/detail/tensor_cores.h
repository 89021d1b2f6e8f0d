// Writes PTX's `wmma` instructions for <mma.h>. Each statement has eight registers for a fragment,
// and its text names as many of them as the instruction takes.
#ifndef FERRY_CUDA_DETAIL_TENSOR_CORES_H
#define FERRY_CUDA_DETAIL_TENSOR_CORES_H

namespace ferry_detail {

template <class T> struct tensor_type;

#define FERRY_TENSOR_TYPE_(type, stored, text)    \
    template <> struct tensor_type<type> {        \
        typedef stored storage;                   \
        static constexpr const char *name = text; \
    };
// clang-format off
FERRY_TENSOR_TYPE_(__half, __half, ".f16")            FERRY_TENSOR_TYPE_(float, float, ".f32")
FERRY_TENSOR_TYPE_(signed char, signed char, ".s8")   FERRY_TENSOR_TYPE_(int, int, ".s32")
FERRY_TENSOR_TYPE_(unsigned char, unsigned char, ".u8")
FERRY_TENSOR_TYPE_(__nv_bfloat16, __nv_bfloat16, ".bf16")
FERRY_TENSOR_TYPE_(nvcuda::wmma::precision::tf32, float, ".tf32")
// clang-format on
#undef FERRY_TENSOR_TYPE_

    // Older GPUs take the portable way for all types, since an accumulator's layout must suit each.
    FERRY_DEVICE_ bool has_tensor_cores() {
    return ferry_op_ptx_capability_() >= 80;
}

struct ptx_text {
    char letters[320] = {};
    size_t length = 0;

    // clang-format off
    constexpr const char *data() const { return letters; }
    constexpr size_t size() const { return length; }
    constexpr ptx_text &operator<<(char letter) { return letters[length++] = letter, *this; }
    constexpr ptx_text &operator<<(const char *text) { return *text ? *this << *text << text + 1 : *this; }
    constexpr ptx_text &operator<<(int number) { return (number > 9 ? *this << number / 10 : *this) << (char)('0' + number % 10); }
    constexpr ptx_text &layout(bool has_rows) { return *this << (has_rows ? ".row" : ".col"); }
    constexpr ptx_text &shape(int m, int n, int k) { return *this << ".m" << m << 'n' << n << 'k' << k; }
    // clang-format on

    constexpr ptx_text &registers(int first, int count) {
        for (int i = 0; i < count; i++)
            *this << (i ? ", %" : " {%") << first + i;
        return *this << '}';
    }
};

// A factor of halves has eight registers in any shape.
template <class T> constexpr int count_registers(char use, int m, int n, int k) {
    int elements = use == 'a' ? m * k : use == 'b' ? n * k : m * n;
    return use < 'c' && std::is_same<T, __half>::value
               ? 8
               : elements * (int)sizeof(typename tensor_type<T>::storage) / 128;
}

template <class T>
constexpr ptx_text access_text(char use, bool has_rows, bool is_shared, int m, int n, int k) {
    ptx_text text;
    text << (use == 'd' ? "wmma.store." : "wmma.load.") << use << ".sync.aligned";
    text.layout(has_rows).shape(m, n, k) << (is_shared ? ".shared" : "") << tensor_type<T>::name;
    text << (use == 'd' ? " [%8]," : "");
    text.registers(0, count_registers<T>(use, m, n, k)) << (use == 'd' ? ", %9;" : ", [%8], %9;");
    return text;
}

template <class D, class T, class C>
constexpr ptx_text product_text(bool a_has_rows, bool b_has_rows, int m, int n, int k) {
    const char *factors = std::is_same<T, __half>::value ? "" : tensor_type<T>::name;
    ptx_text text;
    (text << "wmma.mma.sync.aligned").layout(a_has_rows).layout(b_has_rows).shape(m, n, k);
    text << tensor_type<D>::name << factors << factors << tensor_type<C>::name;
    text.registers(0, count_registers<D>('d', m, n, k)) << ',';
    text.registers(8, count_registers<T>('a', m, n, k)) << ',';
    text.registers(16, count_registers<T>('b', m, n, k)) << ',';
    text.registers(24, count_registers<C>('c', m, n, k)) << ';';
    return text;
}

struct tensor_registers {
    unsigned at[8] = {};

    tensor_registers() = default;
    template <class Elements> FERRY_DEVICE_ explicit tensor_registers(const Elements &elements) {
        __builtin_memcpy(at, elements, sizeof elements);
    }
    template <class Elements> FERRY_DEVICE_ void copy_to(Elements &elements) const {
        __builtin_memcpy((void *)elements, at, sizeof elements);
    }
};

#define FERRY_EIGHT_(mode, from)                                                              \
    mode(from.at[0]), mode(from.at[1]), mode(from.at[2]), mode(from.at[3]), mode(from.at[4]), \
        mode(from.at[5]), mode(from.at[6]), mode(from.at[7])

template <char Use, bool HasRows, int M, int N, int K, class T, class Elements>
FERRY_DEVICE_ void tensor_load(Elements &elements, const void *matrix, unsigned stride) {
    tensor_registers loaded;
    if (__isShared(matrix))
        __asm__ volatile((access_text<T>(Use, HasRows, true, M, N, K))
                         : FERRY_EIGHT_("=r", loaded)
                         : "r"(ferry_op_shared_address_(matrix)), "r"(stride)
                         : "memory");
    else
        __asm__ volatile((access_text<T>(Use, HasRows, false, M, N, K))
                         : FERRY_EIGHT_("=r", loaded)
                         : "l"(matrix), "r"(stride)
                         : "memory");
    loaded.copy_to(elements);
}

template <bool HasRows, int M, int N, int K, class T, class Elements>
FERRY_DEVICE_ void tensor_store(const Elements &elements, void *matrix, unsigned stride) {
    tensor_registers stored(elements);
    if (__isShared(matrix))
        __asm__ volatile((access_text<T>('d', HasRows, true, M, N, K))
                         :
                         : FERRY_EIGHT_("r", stored), "r"(ferry_op_shared_address_(matrix)),
                           "r"(stride)
                         : "memory");
    else
        __asm__ volatile((access_text<T>('d', HasRows, false, M, N, K))
                         :
                         : FERRY_EIGHT_("r", stored), "l"(matrix), "r"(stride)
                         : "memory");
}

template <bool AHasRows, bool BHasRows, int M, int N, int K, class D, class T, class C,
          class Factors>
FERRY_DEVICE_ void tensor_multiply(D (&d)[8], const Factors &a, const Factors &b, const C (&c)[8]) {
    tensor_registers result, left(a), right(b), sums(c);
    __asm__ volatile((product_text<D, T, C>(AHasRows, BHasRows, M, N, K))
                     : FERRY_EIGHT_("=r", result)
                     : FERRY_EIGHT_("r", left), FERRY_EIGHT_("r", right), FERRY_EIGHT_("r", sums));
    result.copy_to(d);
}

#undef FERRY_EIGHT_

} // namespace ferry_detail

#endif
