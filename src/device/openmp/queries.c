// The omp_* functions that a kernel can call.
#include "device/openmp/thread.h"

int omp_get_thread_num(void) {
    return (int)self()->number;
}

int omp_get_num_threads(void) {
    return (int)self()->count;
}

int omp_get_max_threads(void) {
    return self()->level == 0 ? (int)team_size() : 1;
}

int omp_get_thread_limit(void) {
    return (int)team_size();
}

int omp_in_parallel(void) {
    return self()->active_level > 0;
}

int omp_get_level(void) {
    return (int)self()->level;
}

int omp_get_active_level(void) {
    return (int)self()->active_level;
}

int omp_get_team_num(void) {
    return (int)team_number();
}

int omp_get_num_teams(void) {
    return (int)team_count();
}

int omp_is_initial_device(void) {
    return 0;
}

int omp_get_device_num(void) {
    return __ferry_header()->device_number;
}

int omp_get_num_devices(void) {
    return __ferry_header()->device_count;
}

int omp_get_initial_device(void) {
    return __ferry_header()->device_count;
}
