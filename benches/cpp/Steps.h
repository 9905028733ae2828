// Brush steps as sides of a row.
#pragma once

#include "Ground.h"
#include "Loops.h"
#include "Rows.h"

/// A brush whose radius is this many posts.
FSculptCommand BrushOf(EBrushKind Kind, uint32_t RadiusPosts, const FTerrainGrid& Grid);

/// Limits that every benchmarked step passes, with the default guards.
FSculptLimits GenerousLimits();

/// Every other lap of the path digs, so that the ground stays in range however long the row runs.
inline int32_t SignOfLap(uint64_t Index, size_t PathLength) { return (Index / PathLength) % 2 == 0 ? 1 : -1; }

struct FStepping {
    bool bScattered = false;
    /// Each stroke is ended after this many steps.
    uint32_t StrokeLength = 64;
    FSculptLimits Limits = GenerousLimits();
    bool bReports = false;
    /// A snapshot is taken after each step, and this many of the newest are held. A power of two.
    uint32_t SnapshotsHeld = 0;
};

/// Whole steps through `ApplyBrush`: check, apply, bounds, history, publish and journal.
FSide WorldSteps(const std::shared_ptr<FTerrainWorld>& World, FSculptCommand Brush, const FStepping& How = {});

/// The same steps by one of the loops.
FSide LoopSteps(const FLoops& Loops, const FGround& Ground, const FSculptCommand& Brush, bool bScattered = false);

/// Options for a world that keeps no undo history, as the loops keep none.
FTerrainWorldOptions WithoutHistory();
