// A player's step near features: it stores only what shows, and the guards hold a surface and not only posts.
#include "../replication/ReplicationSupport.h"

#include <cmath>
#include <numbers>

using namespace Replication;

namespace {

constexpr uint32_t kCells = 96;
constexpr uint32_t kSpacings_mm[] = {100, 250, 700, 1000, 2000, 4000};

/// A slope of one in four, and random places on it, counted in cells.
struct FSite {
    double Cell;
    FTerrainWorld World;
    FDice Dice;

    FSite(uint32_t Spacing_mm, uint32_t Seed)
        : Cell(Spacing_mm / 1000.0),
          World(MakeWorld({0, 0, Spacing_mm, kCells, kCells}, [=](int X, int) { return X * int(Spacing_mm) / 4; })),
          Dice(Seed) {}

    double Between(int First, int Last) { return (First + Dice.Below((Last - First) * size_t{100}) / 100.0) * Cell; }

    FFeature AnyPlate(uint64_t Id, int First, int Last) {
        const double X = Between(First, Last), Y = Between(30, 66);
        FFeature Feature = Plate(Id, X, Y, Between(1, 8), Between(1, 8), ToMillimetres(X / 4 + Between(-3, 3)));
        Feature.Angle = static_cast<uint16_t>(Dice.Below(65'536));
        return Feature;
    }
};

/// How far a place is outside a rectangular feature.
double GapTo(const FFeature& Feature, double X, double Y) {
    const double Turn = Feature.Angle * 2 * std::numbers::pi / 65'536;
    const double East = X - Feature.CentreX_mm / 1e3, North = Y - Feature.CentreY_mm / 1e3;
    const double Along = East * std::cos(Turn) + North * std::sin(Turn);
    const double Across = North * std::cos(Turn) - East * std::sin(Turn);
    return std::hypot(std::max(std::abs(Along) - Feature.HalfX_mm / 1e3, 0.0),
                      std::max(std::abs(Across) - Feature.HalfY_mm / 1e3, 0.0));
}

std::vector<int32_t> Difference(std::vector<int32_t> After, const std::vector<int32_t>& Before) {
    std::ranges::transform(After, Before, After.begin(), std::minus<>());
    return After;
}

} // namespace

TEST(Guards, AStepStoresExactlyWhatItShows) {
    const FSculptLimits Limits = WideLimits();
    for (uint32_t Seed = 0; Seed < 36; ++Seed) {
        FSite Site(kSpacings_mm[Seed % 6], Seed);
        const std::vector<int32_t> Bare = AllPosts(Site.World);
        const FFeatureEdit Edits[] = {Insert(Site.World, Site.AnyPlate(1, 25, 45)),
                                      Insert(Site.World, Site.AnyPlate(2, 45, 70))};
        const std::vector<int32_t> Built = AllPosts(Site.World);
        double Net_m3 = 0;
        for (int Count = 0; Count < 30; ++Count) {
            FSculptCommand Step = Raise(Site.Between(25, 70), Site.Between(25, 70), Site.Between(3, 16),
                                        ToMillimetres(Site.Between(-4, 4)));
            const EBrushKind Kinds[] = {EBrushKind::Raise, EBrushKind::Flatten, EBrushKind::Smooth, EBrushKind::Erode};
            Step.Brush = Kinds[Site.Dice.Below(4)];
            FGroundReport Report;
            ASSERT_EQ(Site.World.ApplyBrush(Step, &Limits, Report), ERefusal::None);
            if (Step.Brush == EBrushKind::Erode) {
                EXPECT_NEAR(Report.Fill_m3, Report.Cut_m3, 1e-6) << Seed;
            }
            Net_m3 += Report.Fill_m3 - Report.Cut_m3;
        }
        const std::vector<int32_t> Shown = Difference(AllPosts(Site.World), Built);
        ASSERT_EQ(Site.World.Apply(Edits[1], EFeatureEditDirection::Undo), EStatus::Ok);
        ASSERT_EQ(Site.World.Apply(Edits[0], EFeatureEditDirection::Undo), EStatus::Ok);
        const std::vector<int32_t> Stored = Difference(AllPosts(Site.World), Bare);
        ASSERT_EQ(Stored, Shown) << Seed;
        ASSERT_LT(std::ranges::count(Stored, 0), std::ssize(Stored) - 100) << "the steps must move something";
        double Stored_m3 = 0;
        for (const int32_t Rise_mm : Stored) {
            Stored_m3 += Rise_mm / 1e3 * Site.Cell * Site.Cell;
        }
        EXPECT_NEAR(Stored_m3, Net_m3, 1e-6 * (1 + std::abs(Net_m3))) << Seed;
    }
}

TEST(Guards, NoPointOfAZoneOrItsMarginMovesAndGroundTwoCellsAwayDoes) {
    for (uint32_t Seed = 0; Seed < 36; ++Seed) {
        FSite Site(kSpacings_mm[Seed % 6], Seed);
        const FFeature Zone = With(Site.AnyPlate(1, 30, 66), &FFeature::Kind, EFeatureKind::KeepOut);
        Insert(Site.World, Zone);
        const double Margin = Seed % 4 == 0 ? 0 : Site.Between(0, 3);
        FSculptLimits Limits = With(WideLimits(), &FSculptLimits::KeepOutMargin_mm, ToMillimetres(Margin));
        Limits.bPaintHoles = true;
        const FGroundQuery Before = Site.World.Query();
        const FSculptCommand Dig = Hard(Raise(48 * Site.Cell, 48 * Site.Cell, 70 * Site.Cell, -900));
        Apply(Site.World, Dig, &Limits);
        const FGroundQuery Dug = Site.World.Query();
        Apply(Site.World, Hard(SetClass(48 * Site.Cell, 48 * Site.Cell, 70 * Site.Cell, kHoleClass)), &Limits);
        const FGroundQuery Holed = Site.World.Query();
        for (int Count = 0; Count < 20'000; ++Count) {
            const FWorldXY Place{Zone.CentreX_mm / 1e3 + Site.Between(-16, 16),
                                 Zone.CentreY_mm / 1e3 + Site.Between(-16, 16)};
            const double Gap = GapTo(Zone, Place.X, Place.Y);
            double Was = 0, Is = 0;
            ASSERT_TRUE(Before.HeightAt(Place, Was) && Dug.HeightAt(Place, Is));
            if (Gap == 0 || Gap < Margin - 0.002) {
                ASSERT_NEAR(Is, Was, 1e-3) << Seed;
                ASSERT_TRUE(Holed.HeightAt(Place, Is)) << Seed;
            } else if (Gap > Margin + 2.9 * Site.Cell) {
                ASSERT_NEAR(Is, Was - 0.9, 1e-6) << Seed;
            }
        }
    }
}

TEST(Guards, AtTheRimTheyDoNotDependOnTheBrushsSize) {
    for (const uint32_t Spacing_mm : kSpacings_mm) {
        const double Cell = Spacing_mm / 1000.0;
        // A fence along the outside of the west rim, which comes onto the map only at its far end.
        const std::vector<FFeaturePoint> Corners{{-ToMillimetres(3 * Cell), 0},
                                                 {-ToMillimetres(2 * Cell), 0},
                                                 {-ToMillimetres(2 * Cell), ToMillimetres(250 * Cell)},
                                                 {ToMillimetres(5 * Cell), ToMillimetres(252 * Cell)},
                                                 {-ToMillimetres(3 * Cell), ToMillimetres(254 * Cell)}};
        const FFeature Fence{.Id = 1,
                             .Kind = EFeatureKind::KeepOut,
                             .Shape = EFeatureShape::Polygon,
                             .Points = Corners.data(),
                             .PointCount = Corners.size()};
        const FSculptLimits Limits = With(WideLimits(), &FSculptLimits::KeepOutMargin_mm, 4 * Spacing_mm);
        for (const double Radius : {8 * Cell, 240 * Cell}) {
            FTerrainWorld World = MakeWorld({0, 0, Spacing_mm, 256, 256});
            Insert(World, Fence);
            Apply(World, Hard(Raise(0, 20 * Cell, Radius, 500)), &Limits);
            EXPECT_EQ(PostAt(World, 2, 20), 0) << Spacing_mm << " " << Radius;
            EXPECT_EQ(PostAt(World, 3, 20), 500) << Spacing_mm << " " << Radius;
        }
    }
}

TEST(Guards, APlayerCannotAskForTheOldOnes) {
    FServer Server;
    const FSculptCommand Old = With(Raise(20, 20, 3, 100), &FSculptCommand::Version, 1);
    ASSERT_FALSE(Encode(Old).empty());
    EXPECT_EQ(Server.Send(Old), ERefusal::BadVersion);
    FTerrainWorld Editor = Hills();
    EXPECT_EQ(Editor.ApplyBrush(Old), ERefusal::None) << "with no limits it means what it always did";
}
