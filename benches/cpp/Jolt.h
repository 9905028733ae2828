// Jolt's heightfield, with its default settings, as the peer of the query rows.
#pragma once

#include "Ground.h"
#include "Rows.h"

// Each side is empty if the benchmark was built without Jolt. The lists' lengths are powers of two.

/// `ProjectOntoSurface` at each place in turn.
FSide JoltHeights(const FGround& Ground, const std::vector<FWorldXY>& Places);

/// `CastRay` along each ray in turn. It finds no normal. `OutHits` gets how many of the rays hit.
FSide JoltRays(const FGround& Ground, const std::vector<FGroundRay>& Rays, size_t& OutHits);

/// For each step in turn: the tuned loop on a float array, `SetHeights` from that array, and the step's ray.
FSide JoltEdits(const FGround& Ground, const std::vector<FSculptCommand>& Steps, const std::vector<FGroundRay>& Rays);
