// compile: -O3 -march=native -ffast-math
#include "LoopBodies.h"

const FLoops TunedLoops = TLoopBodies<false>::Loops;
