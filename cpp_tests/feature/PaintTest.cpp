// Paint that a feature lays, and paint that players lay on features.
#include "../replication/ReplicationSupport.h"

#include <cmath>

using namespace Replication;

namespace {

FFeature PaintedDisc(double X, double Y, double Radius, int Layer) {
    FFeature Disc = Plate(1, X, Y, Radius, Radius, 0);
    Disc.Shape = EFeatureShape::Disc;
    Disc.bPaints = true;
    Disc.PaintLayer = static_cast<uint8_t>(Layer);
    return Disc;
}

} // namespace

TEST(FeaturePaint, ItIsFullInsideFadesOverTheShoulderAndGoesWithTheFeature) {
    FDice Dice(1);
    for (const uint32_t Spacing_mm : {100, 250, 500, 1000, 4000}) {
        const double Cell = Spacing_mm / 1000.0;
        FTerrainWorld World = MakeWorld({0, 0, Spacing_mm, 96, 96});
        Apply(World, Hard(Paint(48 * Cell, 48 * Cell, 90 * Cell, 2)));
        const uint64_t Bare = World.StateHash();
        FFeature Disc = PaintedDisc((40 + Dice.Below(800) / 100.0) * Cell, 47.3 * Cell, 11.2 * Cell, 5);
        Disc.PaintShoulder_mm = 6 * Spacing_mm;
        Disc.BatterReach_mm = 0;
        const FFeatureEdit Edit = Insert(World, Disc);
        for (int Y = 0; Y <= 96; ++Y) {
            for (int X = 0; X <= 96; ++X) {
                const double Gap = std::hypot(X - Disc.CentreX_mm / 1e3 / Cell, Y - 47.3) - 11.2;
                const int Weight = WeightAt(World, X, Y, 5);
                ASSERT_EQ(Weight + WeightAt(World, X, Y, 2), 255);
                const double Across = std::clamp(Gap / 6, 0.0, 1.0);
                ASSERT_NEAR(Weight, 255 * (1 - Across * Across * (3 - 2 * Across)), Gap < -0.01 || Gap > 6 ? 0 : 2)
                    << Gap;
            }
        }
        ASSERT_EQ(World.Apply(Edit, EFeatureEditDirection::Undo), EStatus::Ok);
        EXPECT_EQ(World.StateHash(), Bare);
        EXPECT_EQ(WeightAt(World, 44, 47, 2), 255);
    }
}

TEST(FeaturePaint, TheJournalSavesAndClientsAllGetIt) {
    FServer Server;
    FClient Client(Server);
    FTerrainWorld Predicted;
    ASSERT_EQ(Client.Replayer.PredictedWorld(Predicted), EStatus::Ok);
    FJournalMirror Mirror, PredictedMirror;
    ASSERT_TRUE(Mirror.Follows(Server.World.Query()) && PredictedMirror.Follows(Predicted.Query()));
    Server.Commit(With(PaintedDisc(64, 64, 9, 3), &FFeature::Kind, EFeatureKind::KeepOut));
    Client.CatchUp(Server);
    EXPECT_TRUE(Mirror.Follows(Server.World.Query()));
    EXPECT_TRUE(PredictedMirror.Follows(Predicted.Query()));
    const FClient Late(Server);
    for (const FTerrainWorld* World : {&Late.World, &std::as_const(Client.World), &std::as_const(Predicted)}) {
        EXPECT_EQ(WeightAt(*World, 70, 64, 3), 255);
    }
}

TEST(FeaturePaint, PlayersPaintOnAFeatureOnlyWithLeaveAndOnlyWhereItShows) {
    FTerrainWorld World = Hills();
    const FFeatureEdit Edit = Insert(World, With(PaintedDisc(50, 50, 20, 3), &FFeature::KeptPaintLayers, 1 << 9));
    const uint64_t Built = World.StateHash();
    FSculptLimits Limits;
    Apply(World, Hard(Paint(50, 50, 4, 9)), &Limits);
    Limits.bPaintOnFeatures = true;
    Apply(World, Hard(Paint(50, 50, 4, 8)), &Limits);
    Apply(World, Hard(Raise(50, 50, 4, 500)), &Limits);
    EXPECT_EQ(World.StateHash(), Built);

    Apply(World, Hard(Paint(50, 50, 4, 9)), &Limits);
    EXPECT_EQ(WeightAt(World, 50, 50, 9), 255);
    EXPECT_EQ(WeightAt(World, 60, 50, 3), 255);
    Apply(World, Hard(Paint(50, 50, 2, 0)), &Limits);
    EXPECT_EQ(WeightAt(World, 50, 50, 3), 255) << "a marking can be rubbed out";

    ASSERT_EQ(World.Apply(Edit, EFeatureEditDirection::Undo), EStatus::Ok);
    Insert(World, Plate(2, 50, 50, 20, 20, 0));
    Apply(World, Hard(Paint(60, 60, 2, 8)), &Limits);
    EXPECT_EQ(WeightAt(World, 60, 60, 8), 255);
}
