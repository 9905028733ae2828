// A tiled Recast navmesh follows the ground. A trench closes a route, and filling it opens the route again.
#include "Native/TerrainWorld.h"

#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <Recast.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

namespace {

constexpr FTerrainGrid kGrid{0, 0, 500, 128, 64};
/// Recast's frame: Y is up, and its Z is the ground's Y.
constexpr FHostFrame kFrame{{}, 1, EHostUp::Y, true};
/// In metres. The ground stays within `kRelief` of 0.
constexpr float kCell = 0.5F, kTile = 32 * kCell, kVoxel = 0.25F, kRelief = 20;
/// The agent's size, and how far past its tile Recast reads, in voxels.
constexpr int kRadius = 4, kHeight = 8, kClimb = 2, kBorder = kRadius + 3;

bool BuildTile(const FGroundQuery& Ground, const FGroundTileJob& Job, dtNavMesh& Mesh) {
    const float Pad = kBorder * kVoxel, X = float(Job.Min.X), Z = float(Job.Min.Y);
    const float Min[] = {X - Pad, -kRelief, Z - Pad}, Max[] = {X + kTile + Pad, kRelief, Z + kTile + Pad};
    const FHostBox Box{{Min[0], Min[1], Min[2]}, {Max[0], Max[1], Max[2]}};
    std::vector<FGroundTriangle> Triangles(Ground.TrianglesIn(kFrame, Box, nullptr, 0));
    Ground.TrianglesIn(kFrame, Box, Triangles.data(), Triangles.size());

    rcContext Log(false);
    rcHeightfield Voxels;
    const int Side = int(kTile / kVoxel) + 2 * kBorder, Corners[] = {0, 1, 2};
    bool bBuilt = rcCreateHeightfield(&Log, Voxels, Side, Side, Min, Max, kVoxel, kVoxel);
    for (const FGroundTriangle& Triangle : Triangles) {
        unsigned char Area = RC_NULL_AREA;
        rcMarkWalkableTriangles(&Log, 45, Triangle.Vertices, 3, Corners, 1, &Area);
        bBuilt = bBuilt && rcRasterizeTriangles(&Log, Triangle.Vertices, &Area, 1, Voxels, kClimb);
    }
    rcCompactHeightfield Open;
    rcContourSet Outlines;
    rcPolyMesh Polygons;
    if (!(bBuilt && rcBuildCompactHeightfield(&Log, kHeight, kClimb, Voxels, Open) &&
          rcErodeWalkableArea(&Log, kRadius, Open) && rcBuildRegionsMonotone(&Log, Open, kBorder, 0, 400) &&
          rcBuildContours(&Log, Open, 1.3F, 0, Outlines) && rcBuildPolyMesh(&Log, Outlines, 6, Polygons))) {
        return false;
    }

    dtNavMeshCreateParams Tile{};
    Tile.tileX = int(Job.Tile.X);
    Tile.tileY = int(Job.Tile.Y);
    Mesh.removeTile(Mesh.getTileRefAt(Tile.tileX, Tile.tileY, 0), nullptr, nullptr);
    if (Polygons.npolys == 0) {
        return true;
    }
    std::fill_n(Polygons.flags, Polygons.npolys, 1);
    Tile.verts = Polygons.verts;
    Tile.vertCount = Polygons.nverts;
    Tile.polys = Polygons.polys;
    Tile.polyFlags = Polygons.flags;
    Tile.polyAreas = Polygons.areas;
    Tile.polyCount = Polygons.npolys;
    Tile.nvp = Polygons.nvp;
    rcVcopy(Tile.bmin, Polygons.bmin);
    rcVcopy(Tile.bmax, Polygons.bmax);
    Tile.cs = Tile.ch = kVoxel;
    Tile.walkableClimb = kClimb * kVoxel;
    unsigned char* Data = nullptr;
    int Size = 0;
    return dtCreateNavMeshData(&Tile, &Data, &Size) &&
           dtStatusSucceed(Mesh.addTile(Data, Size, DT_TILE_FREE_DATA, 0, nullptr));
}

/// The X that an agent reaches on its way from X = 4 to X = 60.
float Walk(const dtNavMesh& Mesh) {
    const float Start[] = {4, 0, 12}, Goal[] = {60, 0, 12}, Near[] = {1, 1, 1};
    const dtQueryFilter Filter;
    dtNavMeshQuery Query;
    dtPolyRef First = 0, Last = 0, Route[256];
    int Count = 0;
    float End[3] = {};
    Query.init(&Mesh, 2048);
    Query.findNearestPoly(Start, Near, &Filter, &First, nullptr);
    Query.findNearestPoly(Goal, Near, &Filter, &Last, nullptr);
    if (dtStatusSucceed(Query.findPath(First, Last, Start, Goal, &Filter, Route, &Count, 256))) {
        Query.closestPointOnPolyBoundary(Route[Count - 1], Goal, End);
    }
    return End[0];
}

/// Levels a strip across the map. Its near lip is at X = 32.5, one cell past the border between two tiles.
bool LevelStrip(FTerrainWorld& World, int32_t Height_mm) {
    FSculptCommand Dab;
    Dab.Stroke = 1;
    Dab.Brush = EBrushKind::Flatten;
    Dab.Falloff = EBrushFalloff::Constant;
    Dab.CentreX_mm = 34'250;
    Dab.Radius_mm = 1'500;
    Dab.Strength_mm = 10'000;
    Dab.Target_mm = Height_mm;
    bool bDone = true;
    for (Dab.CentreY_mm = 0; bDone && Dab.CentreY_mm <= 32'000; Dab.CentreY_mm += 1'000) {
        bDone = World.ApplyBrush(Dab) == ESculptRefusal::None;
    }
    return bDone;
}

} // namespace

int main() {
    FGroundTileQueueOptions Options;
    // A hole is a class.
    Options.What = EGroundChangeWhat::Heights | EGroundChangeWhat::GroundClass;
    Options.MarginCells = uint16_t(std::ceil(kBorder * kVoxel / kCell));
    FTerrainWorld World;
    FGroundTileQueue Stale;
    dtNavMesh Mesh;
    const dtNavMeshParams Layout{{0, 0, 0}, kTile, kTile, /*maxTiles=*/8, /*maxPolys=*/1024};
    if (FTerrainWorld::Create(kGrid, nullptr, World) != ETerrainStatus::Ok ||
        FGroundTileQueue::Create(Options, Stale) != ETerrainStatus::Ok || dtStatusFailed(Mesh.init(&Layout))) {
        std::puts(LastTerrainError());
        return 1;
    }

    const auto Reaches = [&](const char* When, float Expected) {
        const FGroundQuery Ground = World.Query();
        bool bBuilt = Stale.Update(Ground) == ETerrainStatus::Ok;
        const size_t Tiles = Stale.StaleCount();
        for (FGroundTileJob Job; bBuilt && Stale.Next(Job);) {
            bBuilt = BuildTile(Ground, Job, Mesh);
        }
        const float X = Walk(Mesh);
        std::printf("%s: %zu tiles are built, and the route ends at X = %.2f\n", When, Tiles, X);
        return bBuilt && std::abs(X - Expected) <= kVoxel;
    };
    // The agent stops its own radius short of the lip. That is in a tile that was not dug, which only the margin
    // makes stale.
    const bool bFollowed = Reaches("Level", 60) && LevelStrip(World, -3000) &&
                           Reaches("Dug", 32.5F - kRadius * kVoxel) && LevelStrip(World, 0) && Reaches("Filled", 60);
    return bFollowed ? 0 : 1;
}
