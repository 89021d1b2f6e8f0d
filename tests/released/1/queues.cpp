// The source of queues.o, which was built with -O0.
#include "queues.def"

const side old_side = this_side;
