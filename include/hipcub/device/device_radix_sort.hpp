// This part of hipCUB comes with the whole.
#include "../hipcub.hpp"
