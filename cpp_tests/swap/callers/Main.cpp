// A long seeded game. It prints every refusal and every entry, so that two builds can be compared.
#include "Commands.h"
#include "Readers.h"

namespace {

class FGame {
public:
    FGame() {
        for (const char* Asset : {"crater", "dune", "ridge", "road", "ramp", "mesa", "pond"}) {
            World.BrushMasks().Add(Asset);
        }
        World.BrushMasks().Remove(3);
    }

    /// Plays for several times the journal's capacity, and ends with a load.
    void PlayOneLevel(bool bFarDataNext) {
        const FGroundQuery Saved = World.Query();
        Physics.Read(Saved, World.Grid());
        FarField.ReadAsFarField(World);
        FReader Sleeper("sleeper", 64, Hints);
        Expect(Sleeper.Read(Saved, World.Grid()).bReset, "a new cursor resets");

        for (size_t Frame = 1; Frame <= 8 * FTerrainWorld::kJournalCapacity; ++Frame) {
            Edit();
            if (Dice.OneIn(3) || Frame % 20 == 0) {
                Expect(!Physics.Read(World.Query(), World.Grid()).bReset, "a reader that keeps up never resets");
            }
            if (Frame % 25 == 0) {
                FarField.ReadAsFarField(World);
            }
        }
        Expect(Sleeper.Read(World.Query(), World.Grid()).bReset, "a cursor that is far behind resets");
        Expect(!Hints.Crowded.empty(), "some publishes had too many far rectangles");
        LoadUnder(Sleeper, Saved, bFarDataNext);
    }

private:
    void LoadUnder(FReader& Slow, const FGroundQuery& Saved, bool bFarDataNext) {
        EditMany();
        const FGroundQuery Held = World.Query();
        EditMany();
        World.Load(Saved);
        World.SetFarData(bFarDataNext);
        const FGroundQuery Loaded = World.Query();
        // These publishes reuse revisions, so they must not pass for the old ones in the hints.
        const FHints Before = Hints;
        Hints.Crowded.clear();
        EditMany();
        FHints After{Hints.Crowded, bFarDataNext};

        Hints = Before;
        const FSeen Seen = Slow.Read(Held, World.Grid());
        Expect(Seen.Entries > 0 && !Seen.bReset, "a snapshot from before a load still shows its entries");

        Hints = After;
        Expect(Slow.Read(Loaded, World.Grid()).bReset, "a cursor from before a load resets");
        Slow.ExpectNothingFrom(Held);
        Expect(Slow.Read(World.Query(), World.Grid()).Entries > 0, "the cursor goes on from the load");
        Slow.ExpectNothingFrom(Loaded);
    }

    void EditMany() {
        for (int Count = 0; Count < 30; ++Count) {
            Edit();
        }
    }

    void Edit() {
        World.SetRecordSeq(Seq += Dice.Between(0, 3));
        if (Dice.OneIn(8)) {
            Stream();
        } else if (Dice.OneIn(10)) {
            Build();
        } else {
            Sculpt();
        }
    }

    void Sculpt() {
        const FSculptLimits Limits = AnyLimits(Dice);
        const FSculptCommand Command = AnyCommand(Dice, Limits, World.Grid());
        Report(CheckSculptCommand(Command, Limits));
        Report(CheckSculptCommand(Command, Limits, nullptr, &World.BrushMasks()));
        Report(World.ApplyBrush(Command, Limits));
    }

    void Build() {
        std::vector<FTileRange> Footprints(Dice.Between(1, 4));
        for (FTileRange& Footprint : Footprints) {
            Footprint = AnyTiles();
        }
        const bool bFlush = Dice.OneIn(3);
        World.ApplyFeatureOps(Footprints, bFlush, Dice.Among({EChangeCause::Commit, EChangeCause::Undo}));
    }

    void Stream() {
        std::vector<FFarChange> Overlays(Dice.OneIn(5) ? Dice.Between(15, 60) : Dice.Between(0, 5));
        for (FFarChange& Overlay : Overlays) {
            Overlay.EditTiles = AnyTiles();
            Overlay.Levels = static_cast<uint16_t>(FarLevelBit(Dice.Between(0, 5)) - 1);
        }
        World.SwapOverlays(Overlays, Dice.Among({EChangeCause::Stream, EChangeCause::Residency}));
        if (Overlays.size() > kFarJournalMaxPerPublish) {
            Hints.Crowded.insert(World.Query().Revision());
        }
    }

    /// Some of these hang over the rim, or lie wholly beyond it.
    FTileRange AnyTiles() {
        FTileRange Range;
        Range.Min.X = Dice.Between(-2, World.Grid().Tiles(0));
        Range.Min.Y = Dice.Between(-2, World.Grid().Tiles(1));
        Range.Max.X = Range.Min.X + Dice.Between(0, 3);
        Range.Max.Y = Range.Min.Y + Dice.Between(0, 3);
        return Range;
    }

    FDice Dice;
    FTerrainWorld World;
    FHints Hints;
    FReader Physics{"physics", 3, Hints};
    FReader FarField{"far field", 256, Hints};
    uint64_t Seq = 0;
};

} // namespace

int main() {
    FGame Game;
    for (const bool bFarDataNext : {true, true, false, true, true}) {
        Game.PlayOneLevel(bFarDataNext);
    }
    ExpectEveryRefusalWasReported();
    return 0;
}
