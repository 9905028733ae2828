// The bodies of Loops.h. PlainLoops.cpp and TunedLoops.cpp compile them with different flags.
#pragma once

#include "Loops.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

template <bool bBranches> struct TLoopBodies {
    struct FBox {
        int X0, Y0, X1, Y1;
        FBox(const FLoopStep& Step, float Reach)
            : X0(int(Step.X - Reach) + 1), Y0(int(Step.Y - Reach) + 1), X1(int(Step.X + Reach) + 1),
              Y1(int(Step.Y + Reach) + 1) {}
    };

    /// Calls `Move(X, Weight)` along one row: a square root and a smoothstep.
    template <typename TMove> static void ForRow(const FLoopStep& Step, const FBox& Box, int Y, TMove Move) {
        const float CentreX = Step.X, PerRadius = 1 / Step.Radius, DY = float(Y) - Step.Y;
        for (int X = Box.X0; X < Box.X1; ++X) {
            const float DX = float(X) - CentreX;
            float T = 1 - std::sqrt(DX * DX + DY * DY) * PerRadius;
            if constexpr (bBranches) {
                if (T <= 0) {
                    continue;
                }
            } else {
                T = std::max(T, 0.0F);
            }
            Move(X, T * T * (3 - 2 * T));
        }
    }

    static void Raise(FFloatGround& Ground, const FLoopStep& Step) {
        const FBox Box(Step, Step.Radius);
        const float Strength = Step.Strength;
        for (int Y = Box.Y0; Y < Box.Y1; ++Y) {
            float* __restrict Row = Ground.Heights.data() + ptrdiff_t{Y} * Ground.Width;
            ForRow(Step, Box, Y, [=](int X, float Weight) { Row[X] += Strength * Weight; });
        }
    }

    static void Smooth(FFloatGround& Ground, const FLoopStep& Step) {
        const FBox Box(Step, Step.Radius);
        const ptrdiff_t Stride = Box.X1 - Box.X0 + 2;
        Ground.Before.resize(std::max(Ground.Before.size(), size_t(Stride * (Box.Y1 - Box.Y0 + 2))));
        for (int Y = Box.Y0 - 1; Y <= Box.Y1; ++Y) {
            std::copy_n(Ground.Heights.data() + ptrdiff_t{Y} * Ground.Width + Box.X0 - 1, Stride,
                        Ground.Before.data() + (Y - Box.Y0 + 1) * Stride);
        }
        for (int Y = Box.Y0; Y < Box.Y1; ++Y) {
            float* __restrict Row = Ground.Heights.data() + ptrdiff_t{Y} * Ground.Width;
            const float* __restrict Before = Ground.Before.data() + (Y - Box.Y0 + 1) * Stride + 1;
            ForRow(Step, Box, Y, [=, X0 = Box.X0](int X, float Weight) {
                const float* Here = Before + (X - X0);
                const auto Three = [](const float* At) { return At[-1] + At[0] + At[1]; };
                const float Mean = (Three(Here - Stride) + Three(Here) + Three(Here + Stride)) * (1.0F / 9);
                Row[X] = *Here + (Mean - *Here) * Weight;
            });
        }
    }

    static void Stamp(FFloatGround& Ground, const FLoopStep& Step) {
        const float Cos = std::cos(Step.Angle), Sin = std::sin(Step.Angle);
        const FBox Box(Step, Step.Radius * (std::abs(Cos) + std::abs(Sin)));
        const float* __restrict Mask = Step.Mask;
        const int Side = Step.MaskSide;
        const float Last = float(Side - 1) - 0.001F, Half = Last / 2, Scale = Half / Step.Radius;
        const float CentreX = Step.X, Strength = Step.Strength;
        for (int Y = Box.Y0; Y < Box.Y1; ++Y) {
            float* __restrict Row = Ground.Heights.data() + ptrdiff_t{Y} * Ground.Width;
            const float DY = float(Y) - Step.Y;
#pragma GCC ivdep
            for (int X = Box.X0; X < Box.X1; ++X) {
                const float DX = float(X) - CentreX;
                float U = (DX * Cos + DY * Sin) * Scale + Half, V = (DY * Cos - DX * Sin) * Scale + Half;
                const float Outside = std::max(std::abs(U - Half), std::abs(V - Half)) - Half;
                float Height = Strength;
                if constexpr (bBranches) {
                    if (Outside > 0) {
                        continue;
                    }
                } else {
                    // Arithmetic and not a comparison, which the compiler would turn into a branch.
                    Height *= 0.5F - std::copysign(0.5F, Outside);
                    U = std::fmin(std::fmax(U, 0.0F), Last);
                    V = std::fmin(std::fmax(V, 0.0F), Last);
                }
                const int Column = int(U), Line = int(V), At = Line * Side + Column;
                const float FU = U - float(Column), FV = V - float(Line);
                const float Near = Mask[At] + (Mask[At + 1] - Mask[At]) * FU;
                const float Far = Mask[At + Side] + (Mask[At + Side + 1] - Mask[At + Side]) * FU;
                Row[X] += (Near + (Far - Near) * FV) * Height;
            }
        }
    }

    static constexpr FLoops Loops{Raise, Smooth, Stamp};
};
