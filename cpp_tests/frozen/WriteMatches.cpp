// Plays a match on each map, and writes its files into the current folder. README.md says how to build it.
#include "Matches.h"

#include "Native/SculptReplication.h"
#include "Native/TerrainPack.h"

#include <fstream>
#include <iostream>

using namespace FrozenMatches;

namespace {

void Accept(ESculptRefusal Refusal) {
    if (Refusal != ESculptRefusal::None) {
        throw std::runtime_error(NameOf(Refusal));
    }
}

FSculptLimits Wide(uint32_t Margin_mm = 1000) {
    FSculptLimits Limits;
    Limits.MaxRadius_mm = Limits.MaxStrength_mm = 200'000;
    Limits.KeepOutMargin_mm = Margin_mm;
    Limits.bStamps = Limits.bPaintGroundClass = true;
    return Limits;
}

/// Places and sizes are in cells, so that one script serves both maps.
class FMatch {
public:
    explicit FMatch(const FMap& OnMap) : Map(OnMap), World(MakeBase(Map.Grid)), Mask(RegisterUsedMask(World)) {
        RegisterUnusedMask(World);
    }

    void Write() {
        Require(BakePack(World.Query(), Path(".pack").c_str()));
        Require(FSculptRecordFile::Open(Path(".records").c_str(), File));
        FSculptAuthorityOptions Options;
        Options.MaxRecordBytes = 256;
        Require(FSculptAuthority::Create(World, OnRecord, this, Authority, Options));
        Checkpoint("-start");
        UseEveryBrush();
        DigAndPile();
        UndoAndRedo();
        Require(Authority.Apply(SculptByTheRim(), EFeatureEditDirection::Undo));
        Build();
        Checkpoint("-middle");
        SculptBesideFeatures();
        SculptByTheRim();
        Rebuild();
        Authority.RecordHash();
        Require(Appended);
        Require(File.Sync());
        Require(World.Save(Path("-end.save").c_str()));
        std::cout << Map.Name << ": " << Authority.Seq() << " records\n";
        Authority = {};
        std::ofstream(Path("-end.txt")) << TakeApart(World);
    }

private:
    const FMap& Map;
    FTerrainWorld World;
    uint64_t Mask;
    FSculptRecordFile File;
    ETerrainStatus Appended = ETerrainStatus::Ok;
    FSculptAuthority Authority;
    uint32_t Stroke = 0;

    static void OnRecord(void* Context, uint64_t, const uint8_t* Record, size_t Size) {
        FMatch& Match = *static_cast<FMatch*>(Context);
        if (Match.Appended == ETerrainStatus::Ok) {
            Match.Appended = Match.File.Append(Record, Size);
        }
    }

    std::string Path(const std::string& Ending) const { return Map.Name + Ending; }
    int32_t Span(double Cells) const { return int32_t(Cells * Map.Grid.Spacing_mm); }
    int32_t AtX(double Cells) const { return int32_t(Map.Grid.OriginX_mm) + Span(Cells); }
    int32_t AtY(double Cells) const { return int32_t(Map.Grid.OriginY_mm) + Span(Cells); }

    void Checkpoint(const std::string& When) {
        Require(Authority.Checkpoint().Save(Path(When + ".checkpoint").c_str()));
        FTerrainWorld Copy = MakeBase(Map.Grid);
        RegisterUsedMask(Copy);
        RegisterUnusedMask(Copy);
        {
            FSculptReplayer Replayer;
            Require(FSculptReplayer::Create(Copy, Replayer));
            Require(Replayer.Join(Path(When + ".checkpoint").c_str()));
        }
        std::ofstream(Path(When + ".txt")) << TakeApart(Copy);
    }

    /// The first step of a new stroke.
    FSculptCommand Step(EBrushKind Kind, double X, double Y, double Radius, int32_t Strength_mm) {
        FSculptCommand Command;
        Command.Stroke = ++Stroke;
        Command.Brush = Kind;
        Command.CentreX_mm = AtX(X);
        Command.CentreY_mm = AtY(Y);
        Command.Radius_mm = uint32_t(Span(Radius));
        Command.Strength_mm = Strength_mm;
        Command.Target_mm = 2500;
        Command.PaintLayer = uint8_t(Stroke % 4 * 5);
        Command.ChannelValue = uint8_t(4 + Stroke % 9);
        return Command;
    }

    /// A hash follows each command, so that no later one can cover up a difference.
    void Apply(const FSculptCommand& Command, const FSculptLimits* Limits = nullptr) {
        Accept(Authority.ApplyBrush(Command, Limits));
        Authority.RecordHash();
    }

    void OnStroke(ESculptKind Kind, uint32_t Which, const FSculptLimits* Limits = nullptr) {
        FSculptCommand Command;
        Command.Kind = Kind;
        Command.Stroke = Which;
        Apply(Command, Limits);
    }

    void UseEveryBrush() {
        const FSculptLimits Limits = Wide();
        for (int Kind = 0; Kind <= int(EBrushKind::Restore); ++Kind) {
            for (int Falloff = 0; Falloff <= int(EBrushFalloff::Constant); ++Falloff) {
                FSculptCommand Command = Step(EBrushKind(Kind), 28.3 + Kind * 1.5, 10.6 + Falloff * 9, 6, 900);
                Command.Falloff = EBrushFalloff(Falloff);
                Command.FlattenDirection = EFlattenDirection(Falloff % 3);
                Command.Angle = uint16_t(Falloff * 9001);
                Command.Aspect = uint16_t(256 - Falloff * 30);
                Command.Hardness = uint8_t(Falloff % 2 * 90);
                Command.Opacity = uint8_t(255 - Falloff * 40);
                Command.Seed = uint32_t(Falloff);
                Command.Scale_mm = uint32_t(Falloff * 1700);
                Command.Repose = uint16_t(Falloff * 900);
                Command.Mask = Falloff == 2 || Command.Brush == EBrushKind::Stamp ? Mask : 0;
                Apply(Command, (Kind + Falloff) % 2 == 0 ? &Limits : nullptr);
            }
        }
        for (int Blend = 0; Blend <= int(EStampBlend::Max); ++Blend) {
            FSculptCommand Command = Step(EBrushKind::Stamp, 10.5, 8 + Blend * 14, 6, 3000);
            Command.StampBlend = EStampBlend(Blend);
            Command.Mask = Mask;
            Command.MaskFlags = EBrushMaskFlags(Blend * 2 + Blend % 2);
            Command.MaskZero = uint16_t(Blend * 12'000);
            Apply(Command, &Limits);
        }
        FSculptLimits WithHoles = Wide();
        WithHoles.bPaintHoles = true;
        FSculptCommand Hole = Step(EBrushKind::PaintChannel, 64, 21, 2.5, 0);
        Hole.ChannelValue = kHoleClass;
        Apply(Hole, &WithHoles);
        Apply(Step(EBrushKind::Raise, 62, 18, 7, 600), &Limits);
        Apply(Step(EBrushKind::PaintChannel, 62, 18, 5, 0), &Limits);
        Apply(Step(EBrushKind::Raise, 62, 18, 4, -250), &WithHoles);
    }

    /// A player's steps against the dig and pile guards, by the last tiles of the map.
    void DigAndPile() {
        FSculptRequest Request;
        Request.Player = 7;
        Request.Rules.Limits.MaxDig_mm = 1200;
        Request.Rules.Limits.MaxPile_mm = 700;
        for (int Index = 0; Index < 8; ++Index) {
            const EBrushKind Kind = Index == 7 ? EBrushKind::Erode : EBrushKind::Raise;
            const FSculptCommand Command = Step(Kind, Map.Grid.CellsX - 16.0 + (Index < 4 ? 0 : 6),
                                                Map.Grid.CellsY - 4.0, 6, Index < 4 ? -800 : 800);
            uint8_t Bytes[kSculptCommandMaxBytes];
            Request.NowSeconds += 1;
            Accept(Authority.Submit(Request, Bytes, EncodeSculptCommand(Command, Bytes, sizeof Bytes)));
        }
        Authority.RecordHash();
    }

    void UndoAndRedo() {
        FSculptCommand Command = Step(EBrushKind::Noise, 32, 32, 9, 700);
        for (const EBrushKind Kind : {EBrushKind::Noise, EBrushKind::Paint, EBrushKind::PaintChannel}) {
            Command.Brush = Kind;
            Apply(Command);
        }
        OnStroke(ESculptKind::EndStroke, Command.Stroke);
        Apply(Step(EBrushKind::Raise, 35, 30, 4, 300));
        OnStroke(ESculptKind::UndoStroke, Command.Stroke);
        const uint64_t Before = Authority.Seq();
        OnStroke(ESculptKind::RedoStroke, Command.Stroke);
        if (Authority.Seq() < Before + 3) {
            throw std::runtime_error("the patch does not span records");
        }
    }

    FFeature Feature(uint64_t Id, EFeatureKind Kind, EFeatureShape Shape, double X, double Y, double Half) const {
        FFeature Made{Id, AtX(X), AtY(Y), 6000, uint32_t(Span(Half)), uint32_t(Span(Half * 0.6))};
        Made.Kind = Kind;
        Made.Shape = Shape;
        Made.Tag = Id * 0x0101'0101'0101'0101;
        return Made;
    }

    FFeatureEdit Commit(const std::vector<FFeatureOp>& Ops) {
        FFeatureEdit Edit;
        Require(Authority.Commit(Ops.data(), Ops.size(), Edit));
        Authority.RecordHash();
        return Edit;
    }

    void Build() {
        const FFeaturePoint Corners[] = {
            {Span(-5), Span(-3)}, {Span(6), Span(-4)}, {Span(1), 0}, {Span(4), Span(5)}, {Span(-4), Span(3)}};
        std::vector<FFeaturePoint> Road(20);
        for (int Index = 0; Index < 20; ++Index) {
            Road[Index] = {Span(Index * 3), Span(Index % 4 * 0.7), Index * -150, uint32_t(Index % 3 * 1400)};
        }
        for (int Shape = 0; Shape <= int(EFeatureShape::Polygon); ++Shape) {
            FFeature Plate = Feature(1 + Shape, EFeatureKind::Plate, EFeatureShape(Shape), 80.4 + Shape * 17, 30.3, 5);
            Plate.Earthworks = EFeatureEarthworks(Shape);
            Plate.Angle = uint16_t(Shape * 5000);
            Plate.TiltX_mm = Shape * 40;
            Plate.TiltY_mm = Shape * -25;
            Plate.CutSlope_mm += Shape * 300;
            Plate.FillSlope_mm -= Shape * 100;
            Plate.BatterReach_mm -= Shape * 5000;
            Plate.bSetsClass = Shape != 0;
            Plate.GroundClass = Shape == 1 ? kHoleClass : 9;
            FFeature Zone = Feature(4 + Shape, EFeatureKind::KeepOut, Plate.Shape, 80.4 + Shape * 17, 46.7, 3.3);
            if (Plate.Shape == EFeatureShape::Polygon) {
                Plate.Points = Zone.Points = Corners;
                Plate.PointCount = Zone.PointCount = std::size(Corners);
            }
            Commit({{EFeatureOpKind::Insert, Plate}, {EFeatureOpKind::Insert, Zone}});
        }
        FFeature Path = Feature(7, EFeatureKind::Path, {}, 70, 58, 1.5);
        Path.Points = Road.data();
        Path.PointCount = Road.size();
        Commit({{EFeatureOpKind::Insert, Path}});
        // Smaller than a cell, and between posts.
        Commit({{EFeatureOpKind::Insert, Feature(8, EFeatureKind::KeepOut, EFeatureShape::Disc, 70.5, 40.5, 0.2)}});
    }

    void SculptBesideFeatures() {
        // On the first plate's batter, across its edge, and beside each of the other features.
        const double Places[][2] = {{80, 23}, {75, 31}, {97, 25}, {113, 34}, {84, 46}, {97, 43}, {112, 49}, {90, 56}};
        int Turn = 0;
        for (const uint32_t Margin_mm : {0u, 1000u, 3500u}) {
            FSculptLimits Limits = Wide(Margin_mm);
            Limits.MaxDig_mm = Margin_mm == 3500 ? 400 : UINT32_MAX;
            for (const auto& Place : Places) {
                Apply(Step(EBrushKind::Raise, Place[0], Place[1], 4, Turn % 2 == 0 ? -700 : 500), &Limits);
                FSculptCommand Other = Step(EBrushKind(++Turn % 10), Place[0] + 1, Place[1], 4, 400);
                Other.Mask = Other.Brush == EBrushKind::Stamp ? Mask : 0;
                Apply(Other, &Limits);
            }
            Apply(Step(EBrushKind::Raise, 70, 40, 3, -300), &Limits);
            Apply(Step(EBrushKind::Raise, 92, 38, 24, 40), &Limits);
        }
        // Without limits a step goes beneath the plate, and a guarded undo then leaves that part.
        const FSculptLimits Limits = Wide();
        Apply(Step(EBrushKind::Raise, 77, 29, 5, 800));
        OnStroke(ESculptKind::UndoStroke, Stroke, &Limits);
        OnStroke(ESculptKind::RedoStroke, Stroke, &Limits);
    }

    /// The guards find a feature's part off the map by a search that depends on the brush, the margin and the number
    /// of features. So this runs with few features, and again with many.
    FFeatureEdit SculptByTheRim() {
        FFeature Pier = Feature(20, EFeatureKind::Plate, {}, 75, -3, 72);
        Pier.HalfY_mm = uint32_t(Span(1));
        Pier.Angle = 450;
        Pier.BatterReach_mm = 0;
        const FFeature Buoy = Feature(21, EFeatureKind::KeepOut, EFeatureShape::Disc, -2, 50, 4);
        FFeatureEdit Edit = Commit({{EFeatureOpKind::Insert, Pier}, {EFeatureOpKind::Insert, Buoy}});
        for (const uint32_t Margin_mm : {1000u, uint32_t(Span(6)), uint32_t(Span(34))}) {
            const FSculptLimits Limits = Wide(Margin_mm);
            for (const double X : {12.0, 45.0, 85.0, 135.0}) {
                Apply(Step(EBrushKind::Raise, X, 1, 4, 350), &Limits);
            }
            Apply(Step(EBrushKind::Raise, 1, 46, 5, -200), &Limits);
            Apply(Step(EBrushKind::PaintChannel, 45, 1, 4, 0), &Limits);
            FSculptCommand Large = Step(EBrushKind::Raise, 70, 0, 70, 30);
            Large.Falloff = EBrushFalloff::Constant;
            Apply(Large, &Limits);
        }
        return Edit;
    }

    void Rebuild() {
        const FFeature Moved = Feature(1, EFeatureKind::Plate, EFeatureShape::Disc, 86, 33, 6);
        const FFeatureEdit Move = Commit({{EFeatureOpKind::Replace, Moved}});
        Require(Authority.Apply(Move, EFeatureEditDirection::Undo));
        Authority.RecordHash();
        Require(Authority.Apply(Move, EFeatureEditDirection::Redo));
        Require(Authority.Apply(Commit({{EFeatureOpKind::Remove, {2}}}), EFeatureEditDirection::Undo));
        Commit({{EFeatureOpKind::Remove, {5}}});
        const FSculptLimits Limits;
        Apply(Step(EBrushKind::Raise, 96, 44, 7, -600), &Limits);
    }
};

} // namespace

int main() {
    try {
        for (const FMap& Map : kMaps) {
            FMatch(Map).Write();
        }
    } catch (const std::exception& Failure) {
        std::cerr << Failure.what() << '\n';
        return 1;
    }
}
