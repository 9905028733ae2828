// The grounds that queries are timed on, fresh and after many edits.
#pragma once

#include "Ground.h"
#include "Rows.h"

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
