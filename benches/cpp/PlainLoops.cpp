#include "LoopBodies.h"

const FLoops PlainLoops = TLoopBodies<true>::Loops;
