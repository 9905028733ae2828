// A Bullet heightfield that follows a world, from the world's journal alone.
#pragma once

#include "Native/TerrainWorld.h"

#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <btBulletDynamicsCommon.h>

#include <vector>

class FBulletHeightfield {
public:
    /// Bullet needs to know at the start that no height will ever be further than `ReachMetres` from 0.
    FBulletHeightfield(const FTerrainGrid& Map, float ReachMetres)
        : Grid(Map), Metres(size_t{Map.CellsX + 1} * (Map.CellsY + 1)),
          Shape(int(Map.CellsX + 1), int(Map.CellsY + 1), Metres.data(), -ReachMetres, ReachMetres, /*upAxis=*/2,
                /*flipQuadEdges=*/true),
          Body(0, nullptr, &Shape) {
        const float Spacing = float(Grid.Spacing_mm) / 1000;
        Shape.setLocalScaling({Spacing, Spacing, 1});
        // A heightfield's own origin is the middle of its bounding box.
        Body.getWorldTransform().setOrigin({float(Grid.OriginX_mm) / 1000 + Spacing * float(Grid.CellsX) / 2,
                                            float(Grid.OriginY_mm) / 1000 + Spacing * float(Grid.CellsY) / 2, 0});
        FGroundTileQueue::Create({}, Stale);
    }

    btRigidBody& RigidBody() { return Body; }

    /// Copies the tiles whose heights have changed, and returns how many. Call it between physics steps.
    size_t Follow(const FGroundQuery& Query) {
        Stale.Update(Query);
        size_t Copied = 0;
        for (FGroundTileJob Job; Stale.Next(Job);) {
            Copied += Copy(Query, Job.Posts) ? 1 : 0;
        }
        return Copied;
    }

private:
    /// Bullet reads our array in place, so writing it is the whole update.
    bool Copy(const FGroundQuery& Query, const FGroundRect& Posts) {
        const size_t Row = Grid.CellsX + 1;
        return Query.CopyHeightsMetres(Posts, &Metres[size_t(Posts.Y) * Row + size_t(Posts.X)], {Row}) ==
               ETerrainStatus::Ok;
    }

    FTerrainGrid Grid;
    FGroundTileQueue Stale;
    std::vector<float> Metres;
    btHeightfieldTerrainShape Shape;
    btRigidBody Body;
};
