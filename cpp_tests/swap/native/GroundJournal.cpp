#include "Native/GroundJournal.h"

#include <algorithm>

namespace {

bool IsEmpty(FTileRange Range) { return Range.Max.X < Range.Min.X || Range.Max.Y < Range.Min.Y; }

bool IsLocal(EChangeCause Cause) { return Cause == EChangeCause::Stream || Cause == EChangeCause::Residency; }

FTileRange Clipped(FTileRange Range, const FTerrainGrid& Grid) {
    return {{std::max(Range.Min.X, 0), std::max(Range.Min.Y, 0)},
            {std::min(Range.Max.X, Grid.Tiles(0) - 1), std::min(Range.Max.Y, Grid.Tiles(1) - 1)}};
}

FTileRange Around(FTileRange A, FTileRange B) {
    if (IsEmpty(A) || IsEmpty(B)) {
        return IsEmpty(A) ? B : A;
    }
    return {{std::min(A.Min.X, B.Min.X), std::min(A.Min.Y, B.Min.Y)},
            {std::max(A.Max.X, B.Max.X), std::max(A.Max.Y, B.Max.Y)}};
}

EGroundChangeWhat WhatOf(const FGroundPublish& Publish) {
    if (Publish.Cause == EChangeCause::Sculpt) {
        return Publish.Moved;
    }
    const EGroundChangeWhat Shape = EGroundChangeWhat::Heights | EGroundChangeWhat::GroundClass;
    return IsLocal(Publish.Cause) ? Shape | EGroundChangeWhat::Paint | EGroundChangeWhat::Detail : Shape;
}

std::vector<FFarChange> FarEntries(const FGroundPublish& Publish, const FTerrainGrid& Grid) {
    std::vector<FFarChange> Far;
    for (size_t Index = 0; Index < Publish.FarCount; ++Index) {
        const FFarChange& Given = Publish.FarChanges[Index];
        const FFarChange Next{IsLocal(Publish.Cause) ? Given.Levels : kFarAllLevels, Clipped(Given.EditTiles, Grid)};
        if (Next.Levels == 0 || IsEmpty(Next.EditTiles)) {
            continue;
        }
        if (Far.size() < kFarJournalMaxPerPublish) {
            Far.push_back(Next);
        } else {
            Far.back().Levels |= Next.Levels;
            Far.back().EditTiles = Around(Far.back().EditTiles, Next.EditTiles);
        }
    }
    std::stable_sort(Far.begin(), Far.end(), [](const FFarChange& A, const FFarChange& B) {
        return std::pair(A.EditTiles.Min.Y, A.EditTiles.Min.X) < std::pair(B.EditTiles.Min.Y, B.EditTiles.Min.X);
    });
    return Far;
}

} // namespace

FChangesRead FGroundJournalView::ChangesSince(FGroundCursor& Cursor, FGroundChange* Out, size_t Capacity) const {
    FChangesRead Read;
    if (Cursor.Load < Load || (Cursor.Load == Load && Cursor.Next + Kept < End)) {
        Cursor = {Load, End};
        Read.bReset = true;
    } else if (Cursor.Load == Load) {
        while (Cursor.Next < End && Read.Count < Capacity) {
            Out[Read.Count++] = (*Entries)[Cursor.Next++];
        }
        Read.bMore = Cursor.Next < End;
    }
    return Read;
}

ETerrainStatus FGroundJournal::Create(const FTerrainGrid& Grid, size_t Capacity, FGroundJournal& Out) {
    Out.Grid = Grid;
    Out.Newest.Kept = Capacity;
    Out.Reset();
    return ETerrainStatus::Ok;
}

void FGroundJournal::Reset() {
    Newest.Entries = std::make_shared<std::vector<FGroundChange>>();
    Newest.End = 0;
    ++Newest.Load;
}

ETerrainStatus FGroundJournal::Publish(const FGroundPublish& What) {
    if (WhatOf(What) != EGroundChangeWhat::None) {
        Add(What, Clipped(What.Changed, Grid), WhatOf(What), 0);
    }
    FTileRange Features;
    for (size_t Index = 0; Index < What.FeatureCount; ++Index) {
        Features = Around(Features, Clipped(What.FeatureTiles[Index], Grid));
    }
    Add(What, Features, EGroundChangeWhat::Features, 0);
    if (bFarData) {
        for (const FFarChange& Far : FarEntries(What, Grid)) {
            Add(What, Far.EditTiles, EGroundChangeWhat::Heights, Far.Levels);
        }
    }
    Newest.End = Newest.Entries->size();
    return ETerrainStatus::Ok;
}

void FGroundJournal::Add(const FGroundPublish& Publish, FTileRange Tiles, EGroundChangeWhat What, uint16_t Levels) {
    if (IsEmpty(Tiles)) {
        return;
    }
    const auto Metres = [&](int32_t X, int32_t Y) {
        return FWorldXY{(Grid.Corner_mm(0) + X * Grid.Tile_mm()) / 1000,
                        (Grid.Corner_mm(1) + Y * Grid.Tile_mm()) / 1000};
    };
    Newest.Entries->push_back({Publish.Revision, IsLocal(Publish.Cause) ? 0 : Publish.Seq, Tiles,
                               Metres(Tiles.Min.X, Tiles.Min.Y), Metres(Tiles.Max.X + 1, Tiles.Max.Y + 1),
                               Publish.Cause, What, Levels});
}
