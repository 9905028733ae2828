// PhysX's heightfield, with its default settings, as a peer of the sweep rows.
#pragma once

#include "Jolt.h"

/// As `JoltSweeps`. The side is empty if the benchmark was built without PhysX.
FSide PhysXSweeps(const FGround& Ground, const std::vector<FShapeCast>& Casts, std::vector<double>& OutMetres);
