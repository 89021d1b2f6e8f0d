// The peer of loops_c.c on the first OpenCL device: its triad and dot in OpenCL C, in the best of
// several sizes of groups.
#include "workloads.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#define CL(call) require((call) == CL_SUCCESS, #call)

enum { DOT_GROUP = 256, DOT_GROUPS_PER_UNIT = 8 };

static const char *source =
    "kernel void triad(global const double *b, global const double *c, global double *a) {\n"
    "    size_t i = get_global_id(0);\n"
    "    a[i] = b[i] + 3.0 * c[i];\n"
    "}\n"
    "kernel void dot_across(global const double *b, global const double *c, global double *sums,\n"
    "                       ulong n) {\n"
    "    local double partial[256];\n"
    "    size_t me = get_local_id(0);\n"
    "    double sum = 0;\n"
    "    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))\n"
    "        sum += b[i] * c[i];\n"
    "    partial[me] = sum;\n"
    "    for (size_t span = 128; span > 0; span /= 2) {\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        if (me < span)\n"
    "            partial[me] += partial[me + span];\n"
    "    }\n"
    "    if (me == 0)\n"
    "        sums[get_group_id(0)] = partial[0];\n"
    "}\n";

static cl_command_queue queue;

static cl_kernel make_kernel(cl_program program, const char *name, const cl_mem *arrays) {
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    for (cl_uint i = 0; i < 3; i++)
        CL(clSetKernelArg(kernel, i, sizeof(cl_mem), (const void *)&arrays[i]));
    return kernel;
}

// A group of 0 leaves its size to the driver.
static void run(cl_kernel kernel, size_t range, size_t group) {
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &range, group ? &group : NULL, 0, NULL,
                              NULL));
    CL(clFinish(queue));
}

static double *fetch(double *to, cl_mem from, size_t count) {
    CL(clEnqueueReadBuffer(queue, from, CL_TRUE, 0, count * sizeof *to, to, 0, NULL, NULL));
    return to;
}

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    cl_uint units;
    cl_device_type type;
    CL(clGetPlatformIDs(1, &platform, NULL));
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    CL(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    CL(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CL(clBuildProgram(program, 1, &device, "", NULL, NULL));

    problem size = problem_for(type == CL_DEVICE_TYPE_GPU);
    size_t n = (size_t)size.length, groups = (size_t)DOT_GROUPS_PER_UNIT * units;
    double *values[3];
    cl_mem arrays[3];
    for (int i = 0; i < 3; i++) {
        values[i] = input_array(size.length, (i + 1) % 3);
        arrays[i] =
            clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, n * sizeof(double), values[i], NULL);
    }
    cl_kernel triad = make_kernel(program, "triad", arrays),
              dot = make_kernel(program, "dot_across", arrays);
    for (size_t group = 0; group <= 1024; group = group ? 4 * group : 256)
        MEASURE("triad", size.rounds, run(triad, n, group));
    check_triad(size, values[0], values[1], fetch(values[2], arrays[2], n));

    CL(clSetKernelArg(dot, 3, sizeof n, &n));
    MEASURE("dot", size.rounds, run(dot, groups * DOT_GROUP, DOT_GROUP));
    double sum = 0;
    fetch(values[2], arrays[2], groups);
    for (size_t i = 0; i < groups; i++)
        sum += values[2][i];
    check_dot(size, values[0], values[1], sum);
    for (int i = 0; i < 3; i++)
        free(values[i]);
}
