// A view, followed as a renderer would: what it then holds must have no crack.
#include "../io/StorageSupport.h"
#include "QuerySupport.h"

#include "Native/SculptReplication.h"

#include <map>
#include <unordered_map>

using QuerySupport::FDice;
using Support::kOk;

namespace {

/// Keeps the buffers of each slot, and builds only what the view hands out.
class FRenderer {
public:
    explicit FRenderer(const FGroundViewOptions& Options = {}) { EXPECT_EQ(FGroundView::Create(Options, View), kOk); }

    /// Returns how many jobs there were.
    int Frame(const FGroundQuery& Ground, FWorldXYZ Eye, double Pixels = 200) {
        const FGroundCamera Camera{Eye, 60, Pixels};
        EXPECT_EQ(View.Update(Ground, &Camera), kOk) << LastTerrainError();
        for (uint32_t Slot = 0; View.NextDropped(Slot);) {
            EXPECT_EQ(Meshes.erase(Slot), 1U);
        }
        const FGroundMesher Mesher(Ground, {.bCutHoles = false});
        int Jobs = 0;
        for (FGroundPatchJob Job; View.Next(Job); ++Jobs) {
            FMesh& Mesh = Meshes[Job.Slot];
            if (Job.What != EGroundChangeWhat::None) {
                EXPECT_EQ(Mesher.Vertices(Job.Patch, {.Positions = {Mesh.Points}, .Morphs = {Mesh.Morphs}}), kOk);
            }
            EXPECT_EQ(Mesher.Indices(Job.Patch, Mesh.Indices, Mesh.Count), kOk);
            FindOutline(Mesh);
        }
        Draws.resize(View.Patches(nullptr, 0));
        View.Patches(Draws.data(), Draws.size());
        EXPECT_EQ(Draws.size(), Meshes.size());
        return Jobs;
    }

    void Settle(const FGroundQuery& Ground, FWorldXYZ Eye, double Pixels = 200) {
        for (int Frames = 0; Frames == 0 || !View.IsSettled(); ++Frames) {
            ASSERT_LT(Frames, 500);
            Frame(Ground, Eye, Pixels);
        }
    }

    /// Each edge of a patch's outline is on the map's rim, or has a twin that runs the other way at the same heights.
    testing::AssertionResult IsWatertight(const FTerrainGrid& Grid) const {
        std::map<std::array<float, 4>, std::array<float, 2>> Open;
        double Area = 0;
        for (const FGroundPatchDraw& Draw : Draws) {
            const FMesh& Mesh = Meshes.at(Draw.Slot);
            for (const auto& [From, To] : Mesh.Outline) {
                const float *A = Mesh.Points[From], *B = Mesh.Points[To];
                const float Z[2] = {Mesh.Morphed(From, Draw), Mesh.Morphed(To, Draw)};
                Area += (double(A[0]) * B[1] - double(A[1]) * B[0]) / 2;
                if (Z[0] < Draw.Bounds.Min[2] - 1e-3 || Z[0] > Draw.Bounds.Max[2] + 1e-3) {
                    return testing::AssertionFailure() << "out of bounds at " << A[0] << ", " << A[1];
                }
                if (const auto Twin = Open.extract({B[0], B[1], A[0], A[1]}); Twin.empty()) {
                    Open[{A[0], A[1], B[0], B[1]}] = {Z[0], Z[1]};
                } else if (Twin.mapped() != std::array{Z[1], Z[0]}) {
                    return testing::AssertionFailure() << "a step at " << A[0] << ", " << A[1];
                }
            }
        }
        for (const auto& [Edge, Heights] : Open) {
            const auto IsOnRim = [&Edge = Edge](size_t Axis, uint32_t Cells) {
                return Edge[Axis] == Edge[Axis + 2] && (Edge[Axis] == 0 || Edge[Axis] == float(Cells));
            };
            if (!IsOnRim(0, Grid.CellsX) && !IsOnRim(1, Grid.CellsY)) {
                return testing::AssertionFailure() << "an open edge at " << Edge[0] << ", " << Edge[1];
            }
        }
        return Area == double(Grid.CellsX) * Grid.CellsY ? testing::AssertionSuccess()
                                                         : testing::AssertionFailure() << "an area of " << Area;
    }

    /// Calls `Visit` with each vertex as it is drawn.
    template <typename TVisit> void ForEachVertex(const TVisit& Visit) const {
        for (const FGroundPatchDraw& Draw : Draws) {
            const FMesh& Mesh = Meshes.at(Draw.Slot);
            for (size_t Vertex = 0; Vertex < kPatchVertices; ++Vertex) {
                Visit(FWorldXYZ{Mesh.Points[Vertex][0], Mesh.Points[Vertex][1], Mesh.Morphed(Vertex, Draw)});
            }
        }
    }

    double Deepest() const {
        double Least = 0;
        ForEachVertex([&](FWorldXYZ Vertex) { Least = std::min(Least, Vertex.Z); });
        return Least;
    }

    size_t Count() const { return Draws.size(); }

private:
    struct FMesh {
        float Points[kPatchVertices][3], Morphs[kPatchVertices][2];
        uint16_t Indices[kPatchMaxIndices];
        size_t Count;
        std::vector<std::pair<uint16_t, uint16_t>> Outline;

        float Morphed(size_t Vertex, const FGroundPatchDraw& Draw) const {
            return Points[Vertex][2] + Morphs[Vertex][0] * Draw.Morph[size_t(Morphs[Vertex][1])];
        }
    };

    /// The edges that only one triangle has. It is worked out once for each list of indices.
    void FindOutline(FMesh& Mesh) {
        const auto [Known, bIsNew] =
            Outlines.try_emplace({reinterpret_cast<const char*>(Mesh.Indices), Mesh.Count * 2});
        for (size_t At = 0; bIsNew && At < Mesh.Count; ++At) {
            const uint16_t From = Mesh.Indices[At], To = Mesh.Indices[At % 3 == 2 ? At - 2 : At + 1];
            if (std::erase(Known->second, std::pair(To, From)) == 0) {
                Known->second.emplace_back(From, To);
            }
        }
        Mesh.Outline = Known->second;
    }

    FGroundView View;
    std::unordered_map<uint32_t, FMesh> Meshes;
    std::vector<FGroundPatchDraw> Draws;
    std::unordered_map<std::string, std::vector<std::pair<uint16_t, uint16_t>>> Outlines;
};

TEST(View, ItIsWatertightAfterEveryFrameOfEditsStreamingAndFlight) {
    const FTerrainGrid Grid = Support::GridOf(777, 530);
    Support::FArchive Archive{Support::AuthoredWorld(Grid.CellsX, Grid.CellsY)};
    for (const uint32_t Budget : {1U, 32U}) {
        FDice Dice(Budget);
        FTerrainWorld World = Archive.Open();
        FRenderer Renderer({.ErrorPixels = 4, .PatchesPerUpdate = Budget});
        FWorldXYZ Eye;
        size_t Most = 0;
        for (int Frame = 0; Frame < 120; ++Frame) {
            const FWorldXY Place = QuerySupport::AnyPlace(Grid, Dice);
            Eye = Frame % 30 == 0 ? FWorldXYZ{Place.X, Place.Y, 9} : FWorldXYZ{Eye.X + 3, Eye.Y - 2, Eye.Z + 0.3};
            if (const int Roll = Dice.UpTo(11); Roll == 0) {
                Support::StreamNothing(World);
            } else if (Roll < 3) {
                Support::StreamTo(World, Roll == 1 ? Place : FWorldXY{Eye.X, Eye.Y});
            } else if (Roll < 8) {
                QuerySupport::EditAtRandom(World, Dice, 3);
            }
            Renderer.Frame(World.Query(), Eye);
            ASSERT_TRUE(Renderer.IsWatertight(Grid)) << "frame " << Frame << ", budget " << Budget;
            Most = std::max(Most, Renderer.Count());
        }
        EXPECT_GT(Most, 40U);
    }
}

TEST(View, ACraterShowsWhileItIsLargerThanTheError) {
    FTerrainWorld World = QuerySupport::LevelWorld(Support::GridOf(8192, 8192));
    FRenderer Renderer;
    const auto DeepestFrom = [&](double Distance) {
        Renderer.Settle(World.Query(), {3001 + Distance, 3003, 0}, 400);
        return Renderer.Deepest();
    };
    EXPECT_EQ(DeepestFrom(600), 0);
    const size_t Flat = Renderer.Count();
    // It lies between the posts of every coarser level.
    Support::Apply(World, Support::Raise(3001, 3003, 0.9, -10'000));
    for (const double Distance : {600.0, 1400.0, 100.0}) {
        EXPECT_LT(DeepestFrom(Distance), -10 + 2 * Distance / 346) << Distance;
        EXPECT_GT(Renderer.Count(), Flat);
    }
    EXPECT_EQ(DeepestFrom(5000), 0);
}

TEST(View, ItShowsAPredictedStepUntilTheServerRefusesIt) {
    FTerrainWorld Served = Support::MakeWorld(Support::GridOf(200, 150)),
                  Own = Support::MakeWorld(Served.Query().Grid()), Predicted;
    FSculptAuthority Authority;
    FSculptReplayer Replayer;
    ASSERT_EQ(FSculptAuthority::Create(
                  Served, [](void*, uint64_t, const uint8_t*, size_t) {}, nullptr, Authority),
              kOk);
    const FSculptCheckpoint Checkpoint = Authority.Checkpoint();
    ASSERT_EQ(FSculptReplayer::Create(Own, Replayer), kOk);
    ASSERT_EQ(Replayer.Join(Checkpoint.Data(), Checkpoint.Size()), kOk);
    ASSERT_EQ(Replayer.PredictedWorld(Predicted), kOk);
    FRenderer Renderer;
    const auto Deepest = [&] {
        Renderer.Settle(Predicted.Query(), {64, 64, 2});
        EXPECT_TRUE(Renderer.IsWatertight(Predicted.Query().Grid()));
        return Renderer.Deepest();
    };
    EXPECT_EQ(Deepest(), 0);
    uint64_t Ticket = 0;
    ASSERT_EQ(Replayer.Predict(Support::Raise(64, 64, 8, -500), nullptr, Ticket), ESculptRefusal::None);
    EXPECT_EQ(Deepest(), -0.5);
    ASSERT_EQ(Replayer.Settle(Ticket, 0), kOk);
    EXPECT_EQ(Deepest(), 0);
}

TEST(View, ItHandsOutOnlyWhatChangedAndFollowsAnotherWorld) {
    FTerrainWorld World = QuerySupport::WorldOf(Support::GridOf(512, 512), QuerySupport::Hills_mm);
    FRenderer Renderer;
    const FWorldXYZ Eye{48, 48, 12};
    Renderer.Settle(World.Query(), Eye);
    EXPECT_EQ(Renderer.Frame(World.Query(), Eye), 0);
    Support::Apply(World, Support::Raise(48, 48, 3, 500));
    EXPECT_EQ(Renderer.Frame(World.Query(), Eye), 1);
    for (const uint32_t Cells : {512U, 100U}) {
        const FGroundQuery Other = Support::MakeWorld(Support::GridOf(Cells, Cells), Support::Level(7000)).Query();
        Renderer.Settle(Other, Eye);
        EXPECT_TRUE(Renderer.IsWatertight(Other.Grid()));
        Renderer.ForEachVertex([](FWorldXYZ Vertex) { ASSERT_EQ(Vertex.Z, 7); });
    }
}

} // namespace
