// Interoperability with OpenCL's platforms, buffers, programs and kernels. These call OpenCL
// themselves, so a program that uses them links with -lOpenCL.
#ifndef FERRY_SYCL_BACKEND_OPENCL_HPP
#define FERRY_SYCL_BACKEND_OPENCL_HPP

#include <sycl/detail/hide_macros.h>

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <array>
#include <sycl/backend.hpp>
#include <sycl/buffer.hpp>
#include <sycl/kernel_bundle.hpp>

namespace sycl {
namespace detail {

inline void check_opencl(cl_int error, const char *function) {
    if (error != CL_SUCCESS)
        raise(errc::invalid, (function + (" failed with error " + std::to_string(error))).c_str());
}

template <class Answer, class Object, class Function>
Answer ask_opencl(Function function, Object object, cl_uint question) {
    Answer answer = {};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the answer may be a handle
    check_opencl(function(object, question, sizeof(Answer), static_cast<void *>(&answer), nullptr),
                 "a query of OpenCL");
    return answer;
}

inline cl_platform_id platform_of(cl_device_id member) {
    return ask_opencl<cl_platform_id>(clGetDeviceInfo, member, CL_DEVICE_PLATFORM);
}

// Reads a cl_mem for a new buffer, and writes the buffer's last contents back to it.
class opencl_memory final : public final_data {
  public:
    opencl_memory(cl_mem memory, const device &member) : memory_(memory) {
        auto *const own = ask_opencl<cl_context>(clGetMemObjectInfo, memory, CL_MEM_CONTEXT);
        cl_int error = CL_SUCCESS;
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations" // every version of OpenCL has this one
        queue_ = clCreateCommandQueue(own, get_native<backend::opencl>(member), 0, &error);
#pragma clang diagnostic pop
        check_opencl(error, "clCreateCommandQueue");
        clRetainMemObject(memory_);
    }
    ~opencl_memory() override {
        clReleaseCommandQueue(queue_);
        clReleaseMemObject(memory_);
    }

    void read(void *start, std::size_t bytes) {
        check_opencl(
            clEnqueueReadBuffer(queue_, memory_, CL_TRUE, 0, bytes, start, 0, nullptr, nullptr),
            "clEnqueueReadBuffer");
    }
    void write(const void *start, std::size_t bytes) override {
        map(CL_MAP_WRITE, start, bytes);
    }
    // A mapping also reaches the program's own memory, if the cl_mem has CL_MEM_USE_HOST_PTR.
    void map(cl_map_flags flags, const void *contents, std::size_t bytes) {
        cl_int error = CL_SUCCESS;
        void *mapped = clEnqueueMapBuffer(queue_, memory_, CL_TRUE, flags, 0, bytes, 0, nullptr,
                                          nullptr, &error);
        check_opencl(error, "clEnqueueMapBuffer");
        if (contents)
            std::memcpy(mapped, contents, bytes);
        check_opencl(clEnqueueUnmapMemObject(queue_, memory_, mapped, 0, nullptr, nullptr),
                     "clEnqueueUnmapMemObject");
        check_opencl(clFinish(queue_), "clFinish");
    }

  private:
    cl_mem memory_;
    cl_command_queue queue_;
};

// A host task has the host's copy of a buffer, so its cl_mem uses that. The driver may keep the
// contents elsewhere until it is mapped.
struct opencl_host_view final : native_view {
    ~opencl_host_view() override {
        if (handle)
            clReleaseMemObject(handle);
    }
    void write_back() override {
        if (used.writes)
            opencl_memory(handle, member).map(CL_MAP_READ, nullptr, used.bytes);
    }

    explicit opencl_host_view(const device &given) : member(given) {}
    device member;
    cl_mem handle = nullptr;
};

inline cl_mem opencl_view(host_task_scope &scope, const device &member,
                          const ferry_sycl_access &used, const std::vector<cl_mem> &) {
    for (native_view *next = scope.latest.get(); next; next = next->earlier.get())
        if (next->used.buffer == used.buffer && next->used.offset == used.offset &&
            next->used.bytes == used.bytes && next->used.writes >= used.writes)
            return static_cast<opencl_host_view *>(next)->handle;
    const shared made(new opencl_host_view(member));
    cl_int error = CL_SUCCESS;
    made->handle =
        clCreateBuffer(native_of<backend::opencl, context>(member, nullptr, false),
                       CL_MEM_USE_HOST_PTR | (used.writes ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY),
                       used.bytes, start_of(used, nullptr), &error);
    check_opencl(error, "clCreateBuffer");
    made->used = used;
    made->earlier = std::exchange(scope.latest, made);
    return made->handle;
}

// A bundle holds the program's own cl_program as the value of this constant.
inline constexpr specialization_id<void *> native_program{nullptr};

class opencl_program final : public bundle_contents<bundle_state::executable> {
  public:
    opencl_program(cl_program given, const context &owner)
        : bundle_contents(owner, owner.get_devices()) {
        check_opencl(clRetainProgram(given), "clRetainProgram");
        constants.set(key_of<native_program>(), static_cast<void *>(&given), sizeof(cl_program));
    }
    ~opencl_program() override {
        clReleaseProgram(static_cast<cl_program>(constants.get<native_program>()));
    }
};

inline bool is_built(cl_program program, cl_device_id member) {
    cl_program_binary_type kind = CL_PROGRAM_BINARY_TYPE_NONE;
    check_opencl(
        clGetProgramBuildInfo(program, member, CL_PROGRAM_BINARY_TYPE, sizeof kind, &kind, nullptr),
        "clGetProgramBuildInfo");
    return kind == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

// A launch is a native command. Buffers lie in unified shared memory, so they become pointers.
class opencl_kernel final : public native_kernel {
  public:
    opencl_kernel(cl_kernel given, const context &owner) : native_kernel(owner, given) {
        void *function = clGetExtensionFunctionAddressForPlatform(
            platform_of(get_native<backend::opencl>(owner.first_())),
            "clSetKernelArgMemPointerINTEL");
        set_pointer_ = reinterpret_cast<decltype(set_pointer_)>(function);
        check_opencl(clRetainKernel(given), "clRetainKernel");
        const cl_bool allowed = CL_TRUE;
        for (const cl_uint kind : {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
                                   CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
                                   CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL})
            allow(given, kind, allowed);
    }
    ~opencl_kernel() override {
        clReleaseKernel(static_cast<cl_kernel>(handle));
    }

    void launch(handler &h, const ferry_shape &shape, const std::size_t (&offset)[3],
                int dimensions) override {
        const std::array<std::size_t, 3> first = {offset[0], offset[1], offset[2]};
        const shared<native_arguments> arguments = h.take_arguments_();
        h.ext_codeplay_enqueue_native_command(
            [=, self = shared<opencl_kernel>::again(this)](const interop_handle &native) {
                self->enqueue(native.get_native_queue<backend::opencl>(), *arguments.get(), shape,
                              first.data(), static_cast<cl_uint>(dimensions));
            });
    }

  private:
    static void allow([[maybe_unused]] cl_kernel code, [[maybe_unused]] cl_uint kind,
                      [[maybe_unused]] cl_bool value) {
#ifdef CL_VERSION_2_0
        clSetKernelExecInfo(code, kind, sizeof value, &value);
#endif
    }

    // A cl_kernel holds one set of arguments.
    void enqueue(cl_command_queue stream, const native_arguments &arguments,
                 const ferry_shape &shape, const std::size_t *offset, cl_uint dimensions) {
        auto *const code = static_cast<cl_kernel>(handle);
        const std::lock_guard<std::mutex> guard(mutex_);
        for (const native_argument &next : arguments.all)
            check_opencl(next.is_pointer ? set_pointer_(code, next.index, next.value)
                                         : clSetKernelArg(code, next.index, next.bytes, next.value),
                         "setting an argument of the kernel");
        if (shape.size[0] && shape.size[1] && shape.size[2])
            check_opencl(clEnqueueNDRangeKernel(stream, code, dimensions, offset, shape.size,
                                                shape.group[0] ? shape.group : nullptr, 0, nullptr,
                                                nullptr),
                         "clEnqueueNDRangeKernel");
    }

    cl_int (*set_pointer_)(cl_kernel, cl_uint, const void *);
    std::mutex mutex_;
};

} // namespace detail

// Ferry has one platform for all of OpenCL's. This gives that of its first device.
template <backend Backend, detail::when<Backend == backend::opencl> = 0>
cl_platform_id get_native(const platform &object) {
    return detail::platform_of(get_native<Backend>(object.get_devices().at(0)));
}

template <backend Backend, detail::when<Backend == backend::opencl> = 0>
platform make_platform(cl_platform_id native) {
    for (const device &next : device::get_devices())
        if (next.get_backend() == Backend &&
            detail::platform_of(get_native<Backend>(next)) == native)
            return next.get_platform();
    detail::raise(errc::invalid, "the native platform has no device that the program can see");
}

template <backend Backend, class T, int D = 1,
          class Allocator = buffer_allocator<std::remove_const_t<T>>,
          detail::when<Backend == backend::opencl && D == 1> = 0>
buffer<T, D, Allocator> make_buffer(cl_mem native, const context &owner, const event &ready = {}) {
    const auto bytes = detail::ask_opencl<std::size_t>(clGetMemObjectInfo, native, CL_MEM_SIZE);
    const detail::shared memory(new detail::opencl_memory(native, owner.first_()));
    buffer<T, D, Allocator> made{range<1>(bytes / sizeof(T))};
    ready.wait();
    memory->read(detail::checked(ferry_sycl_buffer_memory(made.state_->native, nullptr),
                                 errc::memory_allocation),
                 made.byte_size());
    ferry_sycl_buffer_filled(made.state_->native);
    made.state_->destination = memory;
    return made;
}

// A program that has not been built yet is built here.
template <backend Backend, bundle_state State,
          detail::when<Backend == backend::opencl && State == bundle_state::executable> = 0>
kernel_bundle<State> make_kernel_bundle(cl_program native, const context &owner) {
    detail::require(detail::ask_opencl<cl_context>(clGetProgramInfo, native, CL_PROGRAM_CONTEXT) ==
                        (detail::native_of<Backend, context>(owner.first_(), nullptr, false)),
                    errc::invalid, "the native program is of another context");
    cl_device_id member = detail::native_of<Backend, device>(owner.first_(), nullptr, false);
    detail::require(detail::is_built(native, member) ||
                        clBuildProgram(native, 1, &member, nullptr, nullptr, nullptr) == CL_SUCCESS,
                    errc::build, "the native program does not build: its build log says why");
    kernel_bundle<State> made(owner, {});
    made.state_ = detail::shared(new detail::opencl_program(native, owner));
    return made;
}

// Each C++ kernel is compiled for this, and is a program of its own.
template <backend Backend, bundle_state State, detail::when<Backend == backend::opencl> = 0>
std::vector<cl_program> get_native(const kernel_bundle<State> &object) {
    detail::require_backend(Backend, object.get_backend());
    std::vector<cl_program> all;
    if (void *own = object.template get_specialization_constant<detail::native_program>())
        all.push_back(static_cast<cl_program>(own));
    for (const device_image<State> &image : object) {
        detail::require(State == bundle_state::executable, errc::feature_not_supported,
                        "C++ kernels have a cl_program only in an executable bundle");
        for (const device &next : object.get_devices())
            if (image.has_kernel(image.id_, next))
                all.push_back(static_cast<cl_program>(detail::checked(
                    ferry_sycl_native_program(image.id_.code_,
                                              object.get_context().place_of_(next).identity_()),
                    errc::build)));
    }
    for (cl_program next : all)
        clRetainProgram(next);
    return all;
}

template <backend Backend, detail::when<Backend == backend::opencl> = 0>
kernel make_kernel(cl_kernel native, const context &owner) {
    detail::require(detail::ask_opencl<cl_context>(clGetKernelInfo, native, CL_KERNEL_CONTEXT) ==
                        (detail::native_of<Backend, context>(owner.first_(), nullptr, false)),
                    errc::invalid, "the native kernel is of another context");
    return kernel(detail::shared(new detail::opencl_kernel(native, owner)));
}

template <backend Backend, detail::when<Backend == backend::opencl> = 0>
cl_kernel get_native(const kernel &object) {
    auto *const native = static_cast<cl_kernel>(object.native_().handle);
    clRetainKernel(native);
    return native;
}

} // namespace sycl

#include <sycl/detail/restore_macros.h>

#endif
