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

/// A shape and its path. All in one list are the same but for a box's rotation, and a capsule is upright.
struct FShapeCast {
    FGroundShape Shape;
    FGroundRay Ray;
};

/// The nearest hit of each cast in turn. `OutMetres` gets how far each travels.
FSide JoltSweeps(const FGround& Ground, const std::vector<FShapeCast>& Casts, std::vector<double>& OutMetres);

/// The deepest contact of each shape where it starts. `OutMetres` gets the depths.
FSide JoltContacts(const FGround& Ground, const std::vector<FShapeCast>& Casts, std::vector<double>& OutMetres);
