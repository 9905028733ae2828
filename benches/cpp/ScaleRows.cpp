// Each call on a world, beside the same call on one with a tenth of its area, features and history.
// Both sides work in the same corner, where the two worlds are alike.
#include "Multiplayer.h"
#include "Native/GroundTileQueue.h"
#include "QueryScenes.h"
#include "Steps.h"
#include "Town.h"

namespace {

constexpr FTerrainGrid kCorner{0, 0, 1000, 256, 256};
/// The town starts in this row of plots, which is north of the corner.
constexpr uint64_t kFirstRow = 12, kPlotsWide = 40;
constexpr size_t kBatch = 256;

using FWorld = std::shared_ptr<FTerrainWorld>;
using FQuery = const FGroundQuery&;

/// 1,025 posts a side, 400 features and 2,000 strokes, or ten times as much of each.
FWorld MakeWorld(bool bLarge) {
    static const FGround Large = MakeFractalGround(3241, 3241);
    FGround Small{{0, 0, 1000, 1024, 1024}, {}};
    for (size_t Y = 0; Y < Small.PostsY(); ++Y) {
        std::copy_n(&Large.Heights_mm[Y * Large.PostsX()], Small.PostsX(), std::back_inserter(Small.Heights_mm));
    }
    FWorld World = (bLarge ? Large : Small).MakeWorld();
    const uint32_t Scale = bLarge ? 10 : 1;
    FSculptCommand Step = BrushOf(EBrushKind::Raise, 4, kCorner);
    for (Step.Stroke = 1'000'000'000; Step.Stroke < 1'000'000'000 + 2000 * Scale; ++Step.Stroke) {
        Step.Kind = ESculptKind::Brush;
        Step.CentreX_mm = 300'000 + int32_t(Step.Stroke % 701) * 1000;
        Step.CentreY_mm = int32_t(Step.Stroke % 251) * 1000;
        Require(World->ApplyBrush(Step), "ApplyBrush");
        Step.Kind = ESculptKind::EndStroke;
        Require(World->ApplyBrush(Step), "ApplyBrush");
    }
    BuildTown(*World, kFirstRow * kPlotsWide, (kFirstRow + uint64_t{10} * Scale) * kPlotsWide, kPlotsWide);
    return World;
}

const FWorld& SharedWorld(bool bLarge) {
    static const FWorld Small = MakeWorld(false), Large = MakeWorld(true);
    return bLarge ? Large : Small;
}

void AddScaleRow(const std::string& Name, const std::function<FSide(bool bLarge)>& Side) {
    AddRow("Ten times the world: " + Name, "a tenth of it", 1 / 1.25, [Side] {
        return FSides{Side(true), Side(false)};
    });
}

/// A call that changes the world gets one of its own.
void AddEditRow(const std::string& Name, const std::function<FSide(const FWorld&)>& Side) {
    AddScaleRow(Name, [Side](bool bLarge) { return Side(MakeWorld(bLarge)); });
}

/// Gives `Ask` the world, its snapshot, and `kBatch` places in the corner.
template <typename TAsk> void AddReadRow(const std::string& Name, TAsk Ask) {
    AddScaleRow(Name, [Ask](bool bLarge) {
        std::vector<FWorldXY> Places;
        for (const FGroundRect& Post : SquaresIn(kCorner.CellsX, 1)) {
            Places.push_back({Post.X + 0.3, Post.Y + 0.6});
        }
        const FWorld& World = SharedWorld(bLarge);
        return Timed([&World = *World, Query = World->Query(), Places, Ask = Ask](uint64_t Index) mutable {
            Keep(Ask(World, Query, &Places[Index % 2048]));
        });
    });
}

template <typename T> void AddPointRow(const char* Name, bool (FGroundQuery::*Ask)(FWorldXY, T&) const) {
    AddReadRow(Name, [Ask, Out = T{}](auto&, FQuery Query, auto* At) mutable { return (Query.*Ask)(*At, Out); });
}

template <typename T>
void AddBatchRow(const char* Name, ETerrainStatus (FGroundQuery::*Ask)(const FWorldXY*, size_t, T*) const) {
    AddReadRow(Name, [Ask, Out = std::vector<T>(kBatch)](auto&, FQuery Query, auto* At) mutable {
        return (Query.*Ask)(At, kBatch, Out.data());
    });
}

FGroundRect SquareAt(const FWorldXY* At) { return {int32_t(At->X), int32_t(At->Y), 65, 65}; }

FGroundRay RayAt(const FWorldXY* At) { return {{At->X, At->Y, 210}, {At[1].X - At->X, At[1].Y - At->Y, -400}}; }

void AddQueryRows() {
    AddReadRow("Query, and drop it", [](auto& World, FQuery, auto*) { return World.Query().Revision(); });
    AddReadRow("Grid", [](auto&, FQuery Query, auto*) { return Query.Grid().CellsX; });
    AddPointRow("HeightAt", &FGroundQuery::HeightAt);
    AddPointRow("NormalAt", &FGroundQuery::NormalAt);
    AddPointRow("SlopeAt", &FGroundQuery::SlopeAt);
    AddPointRow("ClassAt", &FGroundQuery::ClassAt);
    AddPointRow("PaintAt", &FGroundQuery::PaintAt);
    AddPointRow("DetailAt", &FGroundQuery::DetailAt);
    AddReadRow("IsHole", [](auto&, FQuery Query, auto* At) { return Query.IsHole(*At); });
    AddBatchRow("HeightsAt, 256", &FGroundQuery::HeightsAt);
    AddBatchRow("SamplesAt, 256", &FGroundQuery::SamplesAt);
    AddBatchRow("PaintsAt, 256", &FGroundQuery::PaintsAt);
    AddReadRow("HeightRangeOver, 65 m", [Out = FGroundHeightRange{}](auto&, FQuery Query, auto* At) mutable {
        return Query.HeightRangeOver(*At, {At->X + 65, At->Y + 65}, Out);
    });
    AddReadRow("FitHeightScale, 65 a side", [Out = FGroundHeightScale{}](auto&, FQuery Query, auto* At) mutable {
        return Query.FitHeightScale(SquareAt(At), Out);
    });
    AddReadRow("CopyHeights, 65 a side",
               [Out = std::vector<int32_t>(size_t{65} * 65)](auto&, FQuery Query, auto* At) mutable {
                   return Query.CopyHeights(SquareAt(At), Out.data());
               });
    AddReadRow("Raycasts, 2", [](auto&, FQuery Query, auto* At) {
        const FGroundRay Rays[] = {RayAt(At), RayAt(At + 1024)};
        FGroundHit Hits[2];
        bool bHit[2];
        return Query.Raycasts(Rays, 2, Hits, bHit);
    });
    AddReadRow("HasLineOfSight", [](auto&, FQuery Query, auto* At) {
        return Query.HasLineOfSight({At->X, At->Y, 210}, {At[1].X, At[1].Y, 0});
    });
    AddReadRow("PostsOf", [](auto&, FQuery Query, auto* At) { return Query.PostsOf({int32_t(At->X) / 32, 0}).Width; });
    AddReadRow("FarTilesOver", [](auto&, FQuery Query, auto* At) {
        return Query.FarTilesOver({{0, 0}, {int32_t(At->X) / 32, int32_t(At->Y) / 32}}, 2).Max.X;
    });
    AddReadRow("FarChanges, an empty poll",
               [Cursor = FGroundCursor{}, Out = FGroundChange{}](auto& World, FQuery, auto*) mutable {
                   return World.FarChanges(Cursor, &Out, 1).Count;
               });
    AddReadRow("ChangesSince, an empty poll",
               [Cursor = FGroundCursor{}, Out = FGroundChange{}](auto&, FQuery Query, auto*) mutable {
                   return Query.ChangesSince(Cursor, &Out, 1).Count;
               });
    AddReadRow("StateHash, unchanged", [](auto& World, FQuery, auto*) { return World.StateHash(); });
    AddReadRow("AddListener and RemoveListener", [](auto& World, FQuery, auto*) {
        return World.RemoveListener(World.AddListener([](void*, const FGroundNotice*) {}, nullptr));
    });
}

FFeatureOp PlateAt(const FWorldXY* At) {
    FFeature Plate = PlateOnPlot(0, 1);
    Plate.CentreX_mm = int32_t(At->X * 1000);
    Plate.CentreY_mm = int32_t(At->Y * 1000);
    return {EFeatureOpKind::Insert, Plate};
}

void AddFeatureRows() {
    const auto InTown = [](const FWorldXY* At) { return FWorldXY{At->X, At->Y / 2 + kFirstRow * kPlot_mm / 1000.0}; };
    AddReadRow("FeaturesAt", [=, Out = FFeature{}](auto&, FQuery Query, auto* At) mutable {
        return Query.FeaturesAt(InTown(At), &Out, 1);
    });
    AddReadRow("FeaturesIn, 64 m", [=, Out = std::vector<FFeature>(32)](auto&, FQuery Query, auto* At) mutable {
        const FWorldXY Min = InTown(At);
        return Query.FeaturesIn(Min, {Min.X + 64, Min.Y + 64}, Out.data(), Out.size());
    });
    AddReadRow("FindFeature", [Out = FFeature{}](auto& World, FQuery, auto* At) mutable {
        return World.FindFeature(kFirstRow * kPlotsWide + 1 + uint64_t(At->X), Out);
    });
    AddReadRow("FeatureFootprint", [](auto&, FQuery Query, auto* At) {
        return FeatureFootprint(PlateAt(At).Feature, Query.Grid()).EditTiles.Max.X;
    });
    AddReadRow("PreviewFeatureOps, a plate", [Out = FGroundReport{}](auto& World, FQuery, auto* At) mutable {
        const FFeatureOp Op = PlateAt(At);
        return World.PreviewFeatureOps(&Op, 1, Out);
    });
    AddReadRow("Commit a plate and undo it", [](auto& World, FQuery, auto* At) {
        const FFeatureOp Op = PlateAt(At);
        FFeatureEdit Edit;
        Require(World.Commit(&Op, 1, Edit), "Commit");
        return World.Apply(Edit, EFeatureEditDirection::Undo);
    });
}

/// The nth of endless steps of radius 16 in the corner, in strokes of 64.
FSculptCommand StepAt(uint64_t Index) {
    static const std::vector<FSculptCommand> Path = BrushPath(BrushOf(EBrushKind::Raise, 16, kCorner), kCorner);
    FSculptCommand Step = Path[Index % 4096];
    Step.Stroke = uint32_t(Index / 64 + 1);
    Step.Strength_mm *= SignOfLap(Index, 4096);
    return Step;
}

auto Stepper(const FWorld& World) {
    return [World, Limits = GenerousLimits()](uint64_t Index) {
        Require(World->ApplyBrush(StepAt(Index), &Limits), "ApplyBrush");
    };
}

void AddBrushRows() {
    AddEditRow("ApplyBrush", [](const FWorld& World) { return Timed(Stepper(World)); });
    AddEditRow("ApplyBrushes, 16", [](const FWorld& World) {
        return Timed([World, Steps = std::vector<FSculptCommand>(16)](uint64_t Index) mutable {
            std::ranges::generate(Steps, [Next = 16 * Index]() mutable { return StepAt(Next++); });
            Require(World->ApplyBrushes(Steps.data(), Steps.size()) == Steps.size(), "ApplyBrushes");
        });
    });
    AddReadRow("PreviewBrush", [Next = uint64_t{0}, Out = FGroundReport{}](auto& World, FQuery, auto*) mutable {
        return World.PreviewBrush(StepAt(Next++), nullptr, Out);
    });
    AddEditRow("undo or redo 16 steps", [](const FWorld& World) {
        Timed(Stepper(World))(16);
        return Timed([World, Command = StepAt(0)](uint64_t Index) mutable {
            Command.Kind = Index % 2 == 0 ? ESculptKind::UndoStroke : ESculptKind::RedoStroke;
            Require(World->ApplyBrush(Command), "ApplyBrush");
        });
    });
    AddEditRow("StateHash after a step", [](const FWorld& World) {
        return TimedAfter(Stepper(World), [World](uint64_t) { Keep(World->StateHash()); });
    });
    AddEditRow("ChangedTiles after a step", [](const FWorld& World) {
        const auto Older = std::make_shared<FGroundQuery>();
        const auto Step = [World, Older, Take = Stepper(World)](uint64_t Index) {
            *Older = World->Query();
            Take(Index);
        };
        return TimedAfter(Step, [World, Older](uint64_t) {
            size_t Count = 0;
            Require(World->Query().ChangedTiles(*Older, nullptr, 0, Count), "ChangedTiles");
        });
    });
}

void AddQueueRow(const char* Name, double ReachMetres) {
    AddEditRow(Name, [ReachMetres](const FWorld& World) {
        const auto Queue = std::make_shared<FGroundTileQueue>();
        Require(FGroundTileQueue::Create({.ReachMetres = ReachMetres}, *Queue), "Create");
        const auto Frame = [World, Queue](uint64_t Index) {
            const FWorldXY Player{StepAt(Index).CentreX_mm / 1000.0, StepAt(Index).CentreY_mm / 1000.0};
            Require(Queue->Update(World->Query(), &Player, 1), "Update");
            for (FGroundTileJob Job; Queue->Next(Job) || Queue->NextDropped(Job.Tile);) {
            }
        };
        Frame(0);
        return TimedAfter(Stepper(World), Frame);
    });
}

void AddServerRows() {
    const auto Submitter = [](const std::shared_ptr<FServer>& Server) {
        return [Server](uint64_t Index) { Server->Submit(FWire::Of(StepAt(Index))); };
    };
    AddEditRow("Submit", [=](const FWorld& World) { return Timed(Submitter(std::make_shared<FServer>(World))); });
    AddEditRow("RecordHash after a step", [=](const FWorld& World) {
        const auto Server = std::make_shared<FServer>(World);
        return TimedAfter(Submitter(Server), [Server](uint64_t) { Keep(Server->Authority.RecordHash()); });
    });
    AddEditRow("CopyRecord", [=](const FWorld& World) {
        const auto Server = std::make_shared<FServer>(World);
        Timed(Submitter(Server))(1024);
        return Timed([Server, Out = FWire{}](uint64_t Index) mutable {
            Require(Server->Authority.CopyRecord(Index % 1024 + 1, Out.Bytes.data(), Out.Bytes.size()) != 0,
                    "CopyRecord");
        });
    });
    AddEditRow("the authority commits a plate and undoes it", [](const FWorld& World) {
        return Timed([Server = std::make_shared<FServer>(World)](uint64_t Index) {
            const FWorldXY At{20.0 + double(Index % 199), 20.0 + double(Index % 211)};
            const FFeatureOp Op = PlateAt(&At);
            FFeatureEdit Edit;
            Require(Server->Authority.Commit(&Op, 1, Edit), "Commit");
            Require(Server->Authority.Apply(Edit, EFeatureEditDirection::Undo), "Apply");
        });
    });
}

const FRows Rows([] {
    AddQueryRows();
    AddFeatureRows();
    AddBrushRows();
    AddQueueRow("a tile queue of the whole map, after a step", 0);
    AddQueueRow("a tile queue that follows a player by 256 m, after a step", 256);
    AddServerRows();
});

} // namespace
