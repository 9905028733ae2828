// The grounds that queries are timed on, fresh and after many edits.
#pragma once

#include "Ground.h"
#include "Rows.h"

#include <optional>
#include <random>

/// One ground, as a snapshot and as the same heights in a plain array.
struct FScene {
    FGroundQuery Query;
    FGround Ground;

    double SideMetres() const { return Ground.Grid.CellsX * (Ground.Grid.Spacing_mm / 1000.0); }
    FWorldXY AnyPlace(std::mt19937& Random) const;
    /// The point this many metres over the ground.
    FWorldXYZ Above(FWorldXY Place, double Metres) const;
};

/// Fractal ground after 10,000 raises and digs, with paint and classes all over it.
const FScene& PaintedScene();

/// Adds a row for each scene: fractal and real ground, fresh and edited, flat ground, and a small and a large map.
void AddSceneRows(const std::string& Name, const std::string& Peer, double Target,
                  const std::function<FSides(const FScene&)>& SetUp);

/// Fractal ground with a hole of 4 x 4 cells in every tile.
const FScene& HoledScene();

/// 4,096 squares at seeded places in a larger one.
std::vector<FGroundRect> SquaresIn(uint32_t Width, uint32_t Side);

/// A map that collision is timed on.
struct FCollisionMap {
    const char* Name;
    uint32_t Spacing_mm;
    bool bReal;
};

constexpr FCollisionMap kCollisionMaps[] = {{"fractal at 1 m", 1000, false},
                                            {"fractal at 0.25 m", 250, false},
                                            {"real at 1 m", 1000, true},
                                            {"real at 0.25 m", 250, true}};

/// Real ground is shrunk to the spacing, so that it keeps its slopes. Empty if its data is missing.
std::optional<FScene> SceneOf(const FCollisionMap& Map);
