#include "Native/TerrainWorld.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace {

void AbortUnlessOk(ETerrainStatus Status) {
    if (Status != ETerrainStatus::Ok) {
        std::abort();
    }
}

/// The tiles around a brush, on the map or not.
FTileRange TilesAround(const FSculptCommand& Command, const FTerrainGrid& Grid) {
    const auto TileAt = [&](double Side) {
        const auto Along = [&](double Centre_mm, int Axis) {
            const double From_mm = Centre_mm + Side * Command.Radius_mm - Grid.Corner_mm(Axis);
            return static_cast<int32_t>(std::floor(From_mm / Grid.Tile_mm()));
        };
        return FTileXY{Along(Command.CentreX_mm, 0), Along(Command.CentreY_mm, 1)};
    };
    return {TileAt(-1), TileAt(1)};
}

FFarChange OnEveryLevel(FTileRange Tiles) {
    FFarChange Change;
    Change.EditTiles = Tiles;
    Change.Levels = kFarAllLevels;
    return Change;
}

} // namespace

FTerrainWorld::FTerrainWorld() {
    AbortUnlessOk(FGroundJournal::Create(Layout, kJournalCapacity, Journal));
    Newest.Tiles.resize(static_cast<size_t>(Layout.Tiles(0)) * Layout.Tiles(1));
    Newest.Journal = Journal.View();
}

ESculptRefusal FTerrainWorld::ApplyBrush(const FSculptCommand& Command, const FSculptLimits& Limits) {
    const ESculptRefusal Refusal = CheckSculptCommand(Command, Limits, &Layout, &Masks);
    if (Refusal != ESculptRefusal::None || Command.Kind != ESculptKind::Brush) {
        return Refusal;
    }
    FGroundPublish What;
    What.Cause = EChangeCause::Sculpt;
    What.Changed = TilesAround(Command, Layout);
    std::vector<FFarChange> Moved;
    if (Command.Brush == EBrushKind::PaintChannel) {
        What.Moved = EGroundChangeWhat::GroundClass;
        Count(What.Changed, &FToyTile::Classes);
    } else if (Command.Brush != EBrushKind::Paint) {
        What.Moved = EGroundChangeWhat::Heights;
        Moved.push_back(OnEveryLevel(What.Changed));
    } else if (Command.Opacity != 0) {
        What.Moved = EGroundChangeWhat::Paint;
        Count(What.Changed, &FToyTile::Paint);
    }
    Publish(What, Moved);
    return Refusal;
}

void FTerrainWorld::ApplyFeatureOps(const std::vector<FTileRange>& Footprints, bool bFlush, EChangeCause Cause) {
    FGroundPublish What;
    What.Cause = Cause;
    What.FeatureTiles = Footprints.data();
    What.FeatureCount = Footprints.size();
    std::vector<FFarChange> Moved;
    for (const FTileRange& Footprint : Footprints) {
        Count(Footprint, &FToyTile::Features);
        if (!bFlush) {
            Count(Footprint, &FToyTile::Classes);
            Moved.push_back(OnEveryLevel(Footprint));
        }
    }
    Publish(What, Moved);
}

void FTerrainWorld::SwapOverlays(const std::vector<FFarChange>& Overlays, EChangeCause Cause) {
    FGroundPublish What;
    What.Cause = Cause;
    for (const FFarChange& Overlay : Overlays) {
        Count(Overlay.EditTiles, &FToyTile::Paint);
    }
    Publish(What, Overlays);
}

void FTerrainWorld::Load(const FGroundQuery& Saved) {
    Journal.Reset();
    Newest = Saved;
    Newest.Journal = Journal.View();
}

void FTerrainWorld::Count(FTileRange Range, uint32_t FToyTile::*Answer) {
    ForEachTile(Layout, Range, [&](int Tile) { ++(Newest.Tiles[Tile].*Answer); });
}

void FTerrainWorld::Publish(FGroundPublish What, const std::vector<FFarChange>& Moved) {
    if (!Moved.empty()) {
        What.Changed = Moved[0].EditTiles;
    }
    for (const FFarChange& Change : Moved) {
        const FTileRange &Next = Change.EditTiles, &All = What.Changed;
        What.Changed = {{std::min(All.Min.X, Next.Min.X), std::min(All.Min.Y, Next.Min.Y)},
                        {std::max(All.Max.X, Next.Max.X), std::max(All.Max.Y, Next.Max.Y)}};
        Count(Next, &FToyTile::Heights);
        ForEachTile(Layout, Next, [&](int Tile) {
            auto& Levels = Newest.Tiles[Tile].FarLevels;
            for (uint32_t Level = 0; Level < Levels.size(); ++Level) {
                Levels[Level] += (Change.Levels & FarLevelBit(Level)) != 0 ? 1 : 0;
            }
        });
    }
    What.Revision = ++Newest.Published;
    What.Seq = RecordSeq;
    What.FarChanges = Moved.data();
    What.FarCount = Moved.size();
    AbortUnlessOk(Journal.Publish(What));
    Newest.Journal = Journal.View();
}
