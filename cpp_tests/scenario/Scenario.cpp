// One scripted game that must give the same hash on every platform.
//
// To cover a new capability, write a function, list it in kSteps and pin the hash that the program then prints.
// This file is also the caller that is built for the MSVC ABI, where it has only the library in windows/include.
#include "Match.h"
#include "Replay.h"

namespace {

constexpr uint64_t kPinnedHash = 0x41EC612BD5921748;

void Create(FReplay& Replay) {
    for (int32_t& Height_mm : FReplay::Base_mm) {
        Height_mm = Replay.Between(98'000, 102'000);
    }
    for (uint16_t& Sample : Replay.MaskSamples) {
        Sample = Replay.UpTo<uint16_t>(65535);
    }
    Replay.MakeWorld(Replay.World);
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

void Noise(FReplay& Replay) {
    Replay.Sculpt(EBrushKind::Noise, [&](FSculptCommand& Step) {
        Step.Seed = Replay.UpTo(1'000'000U);
        Step.Scale_mm = Replay.UpTo(30'000U);
    });
}

void Terrace(FReplay& Replay) {
    Replay.Sculpt(EBrushKind::Terrace, [&](FSculptCommand& Step) {
        Step.Target_mm = Replay.Between(95'000, 105'000);
        Step.Scale_mm = Replay.UpTo(4'000U);
    });
}

void Erode(FReplay& Replay) {
    Replay.Sculpt(EBrushKind::Erode, [&](FSculptCommand& Step) { Step.Repose = Replay.UpTo<uint16_t>(10'000); });
}

void Restore(FReplay& Replay) { Replay.Sculpt(EBrushKind::Restore); }

void Earthmoving(FReplay& Replay) {
    const FGroundMaterial Materials[] = {{2'500, 6'372, 20}, {UINT32_MAX, 4'000, 0}, {900, 9'000, 200}};
    Require(Replay.World.SetMaterials(Materials, 3) == ETerrainStatus::Ok, "the materials are set");
    const auto Adjust = [&](FSculptCommand& Step) {
        Step.Volume_cm3 = Replay.UpTo(200'000'000U);
        Step.Material = Replay.UpTo<uint8_t>(4);
        Step.Length_mm = Replay.UpTo(20'000U);
        Step.Width_mm = Replay.UpTo(12'000U);
        Step.Depth_mm = Replay.UpTo(1'500U);
        Step.Target_mm = Replay.Between(95'000, 105'000);
        Step.Rise_mm = Replay.Between(-2'000, 2'000);
        Step.Tilt = static_cast<int16_t>(Replay.Between(-2'000, 2'000));
    };
    for (int Kind = static_cast<int>(EBrushKind::Scoop); Kind <= static_cast<int>(EBrushKind::Blast); ++Kind) {
        Replay.Sculpt(static_cast<EBrushKind>(Kind), Adjust);
    }
    Replay.Sculpt(EBrushKind::Smooth, Adjust);
}

void UndoAndRedo(FReplay& Replay) {
    const uint64_t Before = Replay.World.StateHash();
    constexpr ESculptKind kUndoThenRedo[] = {ESculptKind::UndoStroke, ESculptKind::RedoStroke};
    for (const ESculptKind Kind : kUndoThenRedo) {
        FSculptCommand Command;
        Command.Kind = Kind;
        // Strokes of every brush so far, with later ones on top of them.
        for (Command.Stroke = 1; Command.Stroke <= Replay.Stroke; Command.Stroke += 13) {
            Replay.See(Replay.World.ApplyBrush(Command));
            Replay.See(Replay.World.StateHash());
        }
        Require(Kind == ESculptKind::RedoStroke || Replay.World.StateHash() != Before, "undo changes the ground");
    }
}

/// Turned, tilted features of each kind and shape. Every fourth is taken back.
void Features(FReplay& Replay) {
    for (uint64_t Id = 1; Id <= 16; ++Id) {
        FFeaturePoint Points[4];
        for (FFeaturePoint& Point : Points) {
            Point.X_mm = Replay.Between(-12'000, 12'000);
            Point.Y_mm = Replay.Between(-12'000, 12'000);
            Point.Height_mm = Replay.Between(-2'000, 2'000);
        }
        FFeatureOp Op;
        FFeature& Feature = Op.Feature;
        Feature.Id = Id;
        Feature.Kind = static_cast<EFeatureKind>(Id % 3);
        Feature.Shape = static_cast<EFeatureShape>(Id / 3 % 3);
        Feature.Earthworks = Replay.UpTo(EFeatureEarthworks::FillOnly);
        Feature.CentreX_mm = Replay.Between(-35'000, 95'000);
        Feature.CentreY_mm = Replay.Between(15'000, 115'000);
        Feature.Height_mm = Replay.Between(94'000, 106'000);
        Feature.HalfX_mm = Replay.Between(1'000, 6'000);
        Feature.HalfY_mm = Replay.Between(1'000, 6'000);
        Feature.Angle = Replay.UpTo<uint16_t>(65535);
        Feature.TiltX_mm = Replay.Between(-200, 200);
        Feature.bSetsClass = Id % 2 == 0;
        Feature.GroundClass = Replay.UpTo(kHoleClass);
        if (Feature.Kind == EFeatureKind::Path || Feature.Shape == EFeatureShape::Polygon) {
            Feature.Points = Points;
            Feature.PointCount = 4;
        }
        FFeatureEdit Edit;
        const uint64_t Before = Replay.World.StateHash();
        Require(Replay.World.Commit(&Op, 1, Edit) == ETerrainStatus::Ok, "a feature is committed");
        if (Id % 4 == 0) {
            Require(Replay.World.Apply(Edit, EFeatureEditDirection::Undo) == ETerrainStatus::Ok, "it is undone");
            Require(Replay.World.StateHash() == Before, "the undo gives the old hash back");
        }
    }
    // The state hash covers the features, but not the heights that they compose.
    static int32_t Composed_mm[204 * 151];
    Require(Replay.World.Query().CopyHeights(0, 0, 204, 151, Composed_mm) == ETerrainStatus::Ok, "heights are copied");
    Replay.See(Composed_mm);
    Replay.See(Replay.World.StateHash());
}

void Guards(FReplay& Replay) {
    FSculptLimits Limits;
    Limits.MaxRadius_mm = Limits.MaxStrength_mm = 25'000;
    for (int Count = 0; Count < 60; ++Count) {
        Limits.KeepOutMargin_mm = Replay.UpTo(5'000U);
        Limits.MaxDig_mm = Replay.UpTo(3'000U);
        Limits.MaxPile_mm = Replay.UpTo(3'000U);
        Replay.Apply(Replay.AnyStep(Count % 3 == 0 ? EBrushKind::Erode : EBrushKind::Raise), &Limits);
    }
}

void SaveAndLoad(FReplay& Replay) {
    FTerrainBytes Save;
    Require(Replay.World.Query().Save(Save) == ETerrainStatus::Ok, "the world is saved");
    Replay.SeeBytes(Save.Data(), Save.Size());
    const uint64_t Saved = Replay.World.StateHash();
    Replay.MakeWorld(Replay.World);
    Require(Replay.World.Load(Save.Data(), Save.Size()) == ETerrainStatus::Ok, "a new world loads the save");
    Require(Replay.World.StateHash() == Saved, "it has the saved ground");
}

void Match(FReplay& Replay) {
    FMatch Game(Replay);
    for (uint64_t Turn = 0; Turn < 200; ++Turn) {
        Game.PlayTurn(Turn % 4);
        if (Turn == 50) {
            Game.Join();
        } else if (Turn > 50 && Turn % 5 == 0) {
            Game.Authority.RecordHash();
            Game.Deliver();
        }
    }
    while (Game.Replayer.Seq() < Game.Authority.Seq()) {
        Game.Deliver();
    }
    Require(Game.Confirmed.StateHash() == Replay.World.StateHash(), "the client ends on the server's hash");
    Require(Game.Predicted.StateHash() == Replay.World.StateHash(), "its prediction settles");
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
    {"Noise", Noise},
    {"Terrace", Terrace},
    {"Erode", Erode},
    {"Restore", Restore},
    {"UndoAndRedo", UndoAndRedo},
    {"Features", Features},
    {"Guards", Guards},
    {"SaveAndLoad", SaveAndLoad},
    {"Match", Match},
    {"Check", Check},
    {"Heights", Heights},
    {"WorldJournal", WorldJournal},
    {"HostJournal", HostJournal},
    {"Earthmoving", Earthmoving},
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
