// AMReX includes this too. The other header has all that it uses.
#include "../rng.hpp"
