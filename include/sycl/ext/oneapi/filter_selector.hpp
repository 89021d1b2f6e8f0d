// sycl_ext_oneapi_filter_selector: chooses a device by filters such as "cuda:gpu:1,cpu".
#ifndef FERRY_SYCL_FILTER_SELECTOR_HPP
#define FERRY_SYCL_FILTER_SELECTOR_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/device.hpp>

#define SYCL_EXT_ONEAPI_FILTER_SELECTOR 1

namespace sycl::detail {

// It is a template only so that other programs spend no time on it.
template <class Text = std::string> class filter_selector : public device_selector {
  public:
    filter_selector(const std::string &filters) {
        for (const Text &filter : split(filters, ','))
            add_matches(filter);
    }

    // FERRY_DEVICE overrides the filters, as it does the type that a program asks for.
    int operator()(const device &candidate) const override {
        return contains(matches_, candidate)    ? default_selector_v(candidate)
               : ferry_sycl_devices_are_named() ? 0
                                                : -1;
    }

    void reset() const {}

  private:
    static std::vector<Text> split(const Text &text, char separator) {
        std::vector<Text> parts(1);
        for (const char next : text) {
            if (next == separator)
                parts.emplace_back();
            else if (next != ' ')
                parts.back() +=
                    static_cast<char>(next >= 'A' && next <= 'Z' ? next - 'A' + 'a' : next);
        }
        return parts;
    }

    static bool has_word(const device &candidate, const Text &word) {
        constexpr const char *back_ends[] = {"opencl", "level_zero", "cuda",
                                             "hip",    "musa",       "native_cpu"};
        for (int i = 0; i < static_cast<int>(std::size(back_ends)); i++)
            if (word == back_ends[i])
                return candidate.get_backend() == static_cast<backend>(i);
        require(word == "cpu" || word == "gpu" || word == "accelerator" || word == "host",
                errc::runtime,
                "a filter has a back end, a type of device and a number, as in \"cuda:gpu:0\"");
        return word == (candidate.is_gpu() ? "gpu" : "cpu");
    }

    void add_matches(const Text &filter) {
        std::vector<Text> words = split(filter, ':');
        Text number;
        if (!words.back().empty() && words.back().find_first_not_of("0123456789") == Text::npos) {
            number = words.back();
            words.pop_back();
        }
        int count = 0;
        for (const device &next : device::get_devices()) {
            bool matches = true;
            for (const Text &word : words)
                matches &= has_word(next, word);
            if (matches && (number.empty() || number == std::to_string(count++)))
                matches_.push_back(next);
        }
    }

    std::vector<device> matches_;
};

} // namespace sycl::detail

namespace sycl::ext::oneapi {
using filter_selector = sycl::detail::filter_selector<>;
} // namespace sycl::ext::oneapi

#include <sycl/detail/restore_macros.h>

#endif
