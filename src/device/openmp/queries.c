// The omp_* functions that tell a thread where it is.
#include "device/openmp/thread.h"

int omp_get_thread_num(void) {
    return (int)self()->number;
}

int omp_get_num_threads(void) {
    return (int)self()->count;
}

int omp_in_parallel(void) {
    return self()->outer_count > 1;
}

int omp_get_level(void) {
    return (int)self()->level;
}

int omp_get_active_level(void) {
    return omp_in_parallel();
}

static inline bool is_level(int level) {
    return (uint32_t)level <= self()->level;
}

int omp_get_ancestor_thread_num(int level) {
    return !is_level(level) ? -1 : level == 1 ? (int)self()->outer_number : 0;
}

int omp_get_team_size(int level) {
    return !is_level(level) ? -1 : level == 1 ? (int)self()->outer_count : 1;
}

int omp_get_num_procs(void) {
    return (int)team_size();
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
