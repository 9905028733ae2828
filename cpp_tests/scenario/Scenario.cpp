// One scripted session that must give the same hash on every platform.
//
// To cover a new capability, write a function, list it in kSteps and pin the hash that the program then prints.
// This file is also the caller that is built for the MSVC ABI, where it has only the library in windows/include.
#include "Replay.h"

namespace {

constexpr uint64_t kPinnedHash = 0x5D41D11074A3CA84;

void Create(FReplay& Replay) {
    static int32_t Heights_mm[204 * 151];
    for (int32_t& Height_mm : Heights_mm) {
        Height_mm = Replay.Between(98'000, 102'000);
    }
    Require(FTerrainWorld::Create(Replay.Grid, Heights_mm, Replay.World) == ETerrainStatus::Ok, "the world is made");

    uint16_t Samples[13 * 9];
    for (uint16_t& Sample : Samples) {
        Sample = Replay.UpTo<uint16_t>(65535);
    }
    Replay.Mask = Replay.World.BrushMasks().Register(Samples, 13, 9);
    Require(Replay.Mask != 0, "the mask is registered");
    Replay.See(Replay.World.StateHash());
}

void Raise(FReplay& Replay) { Replay.Sculpt(EBrushKind::Raise); }

void Flatten(FReplay& Replay) {
    Replay.Sculpt(EBrushKind::Flatten, [&](FSculptCommand& Step) {
        Step.Target_mm = Replay.Between(95'000, 105'000);
        Step.FlattenDirection = Replay.UpTo(EFlattenDirection::LowerOnly);
    });
}

void Smooth(FReplay& Replay) { Replay.Sculpt(EBrushKind::Smooth); }

void Stamp(FReplay& Replay) {
    Replay.Sculpt(EBrushKind::Stamp, [&](FSculptCommand& Step) { Step.StampBlend = Replay.UpTo(EStampBlend::Max); });
}

void Paint(FReplay& Replay) {
    Replay.Sculpt(EBrushKind::Paint, [&](FSculptCommand& Step) {
        Step.PaintLayer = Replay.UpTo<uint8_t>(kPaintLayers - 1);
        Step.Opacity = Replay.UpTo<uint8_t>(255);
    });
}

void PaintChannel(FReplay& Replay) {
    Replay.Sculpt(EBrushKind::PaintChannel, [&](FSculptCommand& Step) { Step.ChannelValue = Replay.UpTo(kHoleClass); });
}

void Check(FReplay& Replay) {
    FSculptLimits Limits;
    Limits.bStamps = true;
    Limits.MaxStampTiles = 4;
    for (int Count = 0; Count < 500; ++Count) {
        const FSculptCommand Step = Replay.AnyStep(Replay.UpTo(EBrushKind::PaintChannel));
        Replay.See(CheckSculptCommand(Step, Limits, &Replay.Grid, &Replay.World.BrushMasks()));
        Replay.See(BrushTileCount(Step, Replay.Grid));
    }
}

void Heights(FReplay& Replay) {
    const FGroundQuery Query = Replay.World.Query();
    for (int Count = 0; Count < 2'000; ++Count) {
        FWorldXY Where;
        Where.X = Replay.Between(-45'000, 105'000) / 1000.0;
        Where.Y = Replay.Between(10'000, 120'000) / 1000.0;
        double Metres = 0;
        Replay.See(Query.HeightAt(Where, Metres));
        Replay.See(Metres);
    }
}

void WorldJournal(FReplay& Replay) {
    FGroundCursor Cursor;
    Replay.SeeChanges(Replay.World.Query(), Cursor);
    Replay.World.SetFarData(true);
    Replay.World.SetRecordSeq(0x1'0000'0007);
    Raise(Replay);
    Require(Replay.SeeChanges(Replay.World.Query(), Cursor) > 0, "the steps leave entries");
}

void HostJournal(FReplay& Replay) {
    FGroundJournal Journal;
    Require(FGroundJournal::Create({-7, 11, 333, 9'000, 9'000, 50}, 64, Journal) == ETerrainStatus::Ok, "it is made");
    Journal.SetFarData(true);
    FGroundCursor Cursor;
    Replay.SeeChanges(Journal, Cursor);

    FFarChange Far[50];
    for (FFarChange& Change : Far) {
        Change.EditTiles.Min.X = Replay.UpTo(170);
        Change.EditTiles.Min.Y = Replay.UpTo(170);
        Change.EditTiles.Max = {Change.EditTiles.Min.X + 2, Change.EditTiles.Min.Y + 3};
        Change.Levels = FarLevelBit(Replay.UpTo(4U));
    }
    FGroundPublish Publish;
    Publish.Revision = 1;
    Publish.FarChanges = Far;
    Publish.FarCount = 50;
    Require(Journal.Publish(Publish) == ETerrainStatus::Ok, "a publish is accepted");
    Require(Journal.Publish(Publish) == ETerrainStatus::BadPublish, "a repeated revision is refused");
    Require(Replay.SeeChanges(Journal.View(), Cursor) > 0, "the merged rectangles are read");
}

constexpr struct {
    const char* Name;
    void (*Run)(FReplay&);
} kSteps[] = {
    {"Create", Create},
    {"Raise", Raise},
    {"Flatten", Flatten},
    {"Smooth", Smooth},
    {"Stamp", Stamp},
    {"Paint", Paint},
    {"PaintChannel", PaintChannel},
    {"Check", Check},
    {"Heights", Heights},
    {"WorldJournal", WorldJournal},
    {"HostJournal", HostJournal},
};

} // namespace

int main() {
    FReplay Replay;
    for (const auto& Step : kSteps) {
        Step.Run(Replay);
        // The first line that differs between two platforms names the step at fault.
        std::printf("%-16s 0x%016llX\n", Step.Name, static_cast<unsigned long long>(Replay.Hash));
    }
    if (Replay.Hash != kPinnedHash) {
        std::printf("FAILED: the last hash is not kPinnedHash in cpp_tests/scenario/Scenario.cpp\n");
        return 1;
    }
    return 0;
}
