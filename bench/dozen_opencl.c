// The dozen kernels in OpenCL C, on the first device. Where the group is open, each is tried with
// the driver's choice and with several others, and its best counts.
//
// It reads dozen_kernels.h from the current folder.
#include "workloads.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#define CL(call) require((call) == CL_SUCCESS, #call)

static const char *source = "#define KERNEL kernel\n"
                            "#define GLOBAL global\n"
                            "#define LOCAL local\n"
                            "#define ID get_global_id\n"
                            "#define LOCAL_ID get_local_id\n"
                            "#define GROUP_ID get_group_id\n"
                            "#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)\n"
                            "#define ATOMIC_ADD atomic_inc\n"
                            "#define RSQRT rsqrt\n"
                            "#define SQRT sqrt\n"
                            "#define FABS fabs\n"
                            "#define EXP exp\n"
                            "#define LOG log\n"
                            "#include \"dozen_kernels.h\"\n";

static cl_device_type type;
static cl_context context;
static cl_command_queue queue;
static cl_program program;

static bool is_gpu(void) {
    return type == CL_DEVICE_TYPE_GPU;
}

// A buffer's handle stands for its address.
static void *upload(void *values, size_t bytes) {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values, NULL);
}

static void download(void *to, void *from, size_t bytes) {
    CL(clEnqueueReadBuffer(queue, from, CL_TRUE, 0, bytes, to, 0, NULL, NULL));
}

static void release(void *memory) {
    CL(clReleaseMemObject(memory));
}

typedef struct argument {
    const void *value;
    size_t bytes;
} argument;

static void time_groups(const char *name, cl_kernel kernel, const size_t range[2],
                        const size_t *group) {
    MEASURE(name, 15,
            CL(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, range, group, 0, NULL, NULL));
            CL(clFinish(queue)));
}

static void run(const char *name, const size_t range[2], const size_t group[2],
                const argument *arguments) {
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    cl_uint count;
    CL(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    for (cl_uint i = 0; i < count; i++)
        CL(clSetKernelArg(kernel, i, arguments[i].bytes, arguments[i].value));
    time_groups(name, kernel, range, group[0] ? group : NULL);
    for (size_t row = 64; !group[0] && row <= 1024; row *= 4)
        time_groups(name, kernel, range, (size_t[]){row, 1});
    CL(clReleaseKernel(kernel));
}

#define ONE(x) {(__typeof__(x)[]){x}, sizeof(__typeof__(x))}
#define SEVEN(a, b, c, d, e, f, g, ...) ONE(a), ONE(b), ONE(c), ONE(d), ONE(e), ONE(f), ONE(g)
#define RUN(kernel, width, height, group_width, group_height, ...)                 \
    run(#kernel, (size_t[]){width, height}, (size_t[]){group_width, group_height}, \
        (argument[]){SEVEN(__VA_ARGS__, 0, 0, 0, 0, 0)})

#include "dozen.h"

int main(int argc, char **argv) {
    cl_platform_id platform;
    cl_device_id device;
    CL(clGetPlatformIDs(1, &platform, NULL));
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    CL(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CL(clBuildProgram(program, 1, &device, "-I .", NULL, NULL));
    run_dozen(argc, argv);
}
