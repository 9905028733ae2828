// A Bullet heightfield that follows a world, from the world's journal alone.
#pragma once

#include "Native/TerrainWorld.h"

#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <btBulletDynamicsCommon.h>

#include <algorithm>
#include <vector>

class FBulletGround {
public:
    /// Bullet needs to know at the start that no height will ever be further than `ReachMetres` from 0.
    FBulletGround(const FTerrainGrid& Map, float ReachMetres)
        : Grid(Map), Metres(size_t{Map.CellsX + 1} * (Map.CellsY + 1)),
          Shape(int(Map.CellsX + 1), int(Map.CellsY + 1), Metres.data(), -ReachMetres, ReachMetres, /*upAxis=*/2,
                /*flipQuadEdges=*/true),
          Body(0, nullptr, &Shape) {
        const float Spacing = float(Grid.Spacing_mm) / 1000;
        Shape.setLocalScaling({Spacing, Spacing, 1});
        // A heightfield's own origin is the middle of its bounding box.
        Body.getWorldTransform().setOrigin({float(Grid.OriginX_mm) / 1000 + Spacing * float(Grid.CellsX) / 2,
                                            float(Grid.OriginY_mm) / 1000 + Spacing * float(Grid.CellsY) / 2, 0});
    }

    btRigidBody& RigidBody() { return Body; }

    /// Copies the heights that have changed, and returns how many. Call it between physics steps.
    size_t Follow(const FGroundQuery& Query) {
        FGroundFilter Filter;
        Filter.What = EGroundChangeWhat::Heights;
        Filter.bSkipFar = true;
        size_t Copied = 0;
        FChangesRead Read;
        do {
            FGroundChange Changes[32];
            Read = Query.ChangesSince(Cursor, Filter, Changes, 32);
            if (Read.bReset) {
                Copied += Copy(Query, {0, 0, Grid.CellsX + 1, Grid.CellsY + 1});
            }
            for (size_t Index = 0; Index < Read.Count; ++Index) {
                Copied += Copy(Query, PostsOf(Changes[Index].EditTiles));
            }
        } while (Read.bMore);
        return Copied;
    }

private:
    FGroundRect PostsOf(const FTileRange& Tiles) const {
        const uint32_t X = uint32_t(Tiles.Min.X) * Grid.TileCells, Y = uint32_t(Tiles.Min.Y) * Grid.TileCells;
        const uint32_t LastX = std::min(uint32_t(Tiles.Max.X + 1) * Grid.TileCells, Grid.CellsX);
        const uint32_t LastY = std::min(uint32_t(Tiles.Max.Y + 1) * Grid.TileCells, Grid.CellsY);
        return {int32_t(X), int32_t(Y), LastX - X + 1, LastY - Y + 1};
    }

    /// Bullet reads our array in place, so writing it is the whole update.
    size_t Copy(const FGroundQuery& Query, const FGroundRect& Posts) {
        const size_t Row = Grid.CellsX + 1;
        const ETerrainStatus Status =
            Query.CopyHeightsMetres(Posts, &Metres[size_t(Posts.Y) * Row + size_t(Posts.X)], {Row});
        return Status == ETerrainStatus::Ok ? size_t{Posts.Width} * Posts.Height : 0;
    }

    FTerrainGrid Grid;
    FGroundCursor Cursor;
    std::vector<float> Metres;
    btHeightfieldTerrainShape Shape;
    btRigidBody Body;
};
