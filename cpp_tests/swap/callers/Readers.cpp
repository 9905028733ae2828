#include "Readers.h"

#include "Script.h"

#include <algorithm>
#include <tuple>

namespace {

bool Names(const FGroundChange& Entry, EGroundChangeWhat Bit) { return (Entry.What & Bit) != EGroundChangeWhat::None; }

void Refresh(FToyTile& Copy, const FToyTile& Tile, const FGroundChange& Entry) {
    for (uint32_t Level = 0; Level < Tile.FarLevels.size(); ++Level) {
        if ((Entry.Levels & FarLevelBit(Level)) != 0) {
            Copy.FarLevels[Level] = Tile.FarLevels[Level];
        }
    }
    for (const auto& [Bit, Answer] : {std::pair{EGroundChangeWhat::Heights, &FToyTile::Heights},
                                      {EGroundChangeWhat::GroundClass, &FToyTile::Classes},
                                      {EGroundChangeWhat::Paint, &FToyTile::Paint},
                                      {EGroundChangeWhat::Features, &FToyTile::Features}}) {
        if (Entry.Levels == 0 && Names(Entry, Bit)) {
            Copy.*Answer = Tile.*Answer;
        }
    }
}

void PrintEntry(const FGroundChange& Entry) {
    std::printf("revision %llu seq %llu tiles %d,%d to %d,%d metres %a,%a to %a,%a levels %x cause ",
                static_cast<unsigned long long>(Entry.Revision), static_cast<unsigned long long>(Entry.Seq),
                Entry.EditTiles.Min.X, Entry.EditTiles.Min.Y, Entry.EditTiles.Max.X, Entry.EditTiles.Max.Y, Entry.Min.X,
                Entry.Min.Y, Entry.Max.X, Entry.Max.Y, Entry.Levels);
    for (const EChangeCause Cause : {EChangeCause::Stream, EChangeCause::Residency, EChangeCause::Sculpt,
                                     EChangeCause::Commit, EChangeCause::Undo}) {
        std::putchar(Entry.Cause == Cause ? 'x' : '-');
    }
    std::printf(" what ");
    for (const EGroundChangeWhat Bit :
         {EGroundChangeWhat::Heights, EGroundChangeWhat::GroundClass, EGroundChangeWhat::Paint,
          EGroundChangeWhat::Features, EGroundChangeWhat::Detail}) {
        std::putchar(Names(Entry, Bit) ? 'x' : '-');
    }
    std::putchar('\n');
}

void Widen(FGroundChange& Joint, const FGroundChange& Entry) {
    const auto Stretch = [](auto& Min, auto& Max, const auto& OtherMin, const auto& OtherMax) {
        Min = {std::min(Min.X, OtherMin.X), std::min(Min.Y, OtherMin.Y)};
        Max = {std::max(Max.X, OtherMax.X), std::max(Max.Y, OtherMax.Y)};
    };
    Stretch(Joint.EditTiles.Min, Joint.EditTiles.Max, Entry.EditTiles.Min, Entry.EditTiles.Max);
    Stretch(Joint.Min, Joint.Max, Entry.Min, Entry.Max);
    Joint.Levels |= Entry.Levels;
}

} // namespace

FSeen FReader::Read(const FGroundQuery& Query, const FTerrainGrid& Grid) {
    return CatchUp([&](FGroundChange* Out) { return Query.ChangesSince(Cursor, Out, BufferSize); }, Query, Grid);
}

FSeen FReader::ReadAsFarField(const FTerrainWorld& World) {
    return CatchUp([&](FGroundChange* Out) { return World.FarChanges(Cursor, Out, BufferSize); }, World.Query(),
                   World.Grid());
}

void FReader::ExpectNothingFrom(const FGroundQuery& Older) {
    FGroundChange Entry;
    const FChangesRead Result = Older.ChangesSince(Cursor, &Entry, 1);
    Expect(Result.Count == 0 && !Result.bReset && !Result.bMore, "a cursor ahead of a snapshot reads nothing");
}

FSeen FReader::CatchUp(const FPull& Pull, const FGroundQuery& Query, const FTerrainGrid& Grid) {
    std::vector<FGroundChange> Entries, Buffer(BufferSize);
    FChangesRead Result;
    do {
        Result = Pull(Buffer.data());
        Entries.insert(Entries.end(), Buffer.data(), Buffer.data() + Result.Count);
    } while (Result.bMore);
    std::printf("%s%s\n", Name, Result.bReset ? " resets" : "");
    Print(Entries);

    const std::vector<FToyTile>& Tiles = Query.AllTiles();
    if (Result.bReset) {
        Mirror = Tiles;
    }
    for (const FGroundChange& Entry : Entries) {
        Expect(Entry.Revision <= Query.Revision(), "no entry is seen before its snapshot");
        ForEachTile(Grid, Entry.EditTiles, [&](int Tile) { Refresh(Mirror[Tile], Tiles[Tile], Entry); });
    }
    const auto Same = [&](const FToyTile& A, const FToyTile& B) {
        return std::tie(A.Heights, A.Classes, A.Paint, A.Features) ==
                   std::tie(B.Heights, B.Classes, B.Paint, B.Features) &&
               (!Hints.bFarData || A.FarLevels == B.FarLevels);
    };
    Expect(std::equal(Mirror.begin(), Mirror.end(), Tiles.begin(), Tiles.end(), Same), "the journal misses nothing");
    return {Entries.size(), Result.bReset};
}

void FReader::Print(const std::vector<FGroundChange>& Entries) const {
    for (size_t First = 0, End = 0; First < Entries.size(); First = End) {
        FGroundChange Joint = Entries[First];
        const bool bMerged = Joint.Levels != 0 && Hints.Crowded.count(Joint.Revision) != 0;
        for (End = First + 1; bMerged && End < Entries.size() && Entries[End].Revision == Joint.Revision; ++End) {
            const FTileXY Before = Entries[End - 1].EditTiles.Min, After = Entries[End].EditTiles.Min;
            Expect(std::tie(Before.Y, Before.X) <= std::tie(After.Y, After.X), "far entries ascend by Y, then X");
            Widen(Joint, Entries[End]);
        }
        Expect(End - First <= kFarJournalMaxPerPublish, "a publish adds no more far entries than the limit");
        PrintEntry(Joint);
    }
}
