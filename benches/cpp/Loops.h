// The brush loops that an engine would write for itself. None checks, snapshots, bounds or journals anything.
#pragma once

#include <vector>

struct FFloatGround {
    std::vector<float> Heights;
    int Width = 0;
    /// Smooth's copy of the posts under the brush.
    std::vector<float> Before;
};

/// One step, in posts. It lies inside the map, with a post to spare.
struct FLoopStep {
    float X = 0, Y = 0, Radius = 0, Strength = 0, Angle = 0;
    const float* Mask = nullptr;
    int MaskSide = 0;
};

struct FLoops {
    void (*Raise)(FFloatGround&, const FLoopStep&);
    void (*Smooth)(FFloatGround&, const FLoopStep&);
    void (*Stamp)(FFloatGround&, const FLoopStep&);
};

/// With branches, at -O2.
extern const FLoops PlainLoops;
/// Without branches, at -O3 -march=native -ffast-math.
extern const FLoops TunedLoops;
