// Features: what they cost must not depend on how many there are.
#include "Steps.h"
#include "Town.h"

#include <cmath>
#include <numbers>
#include <random>

namespace {

/// A square town on level ground, with one plate on each plot.
std::shared_ptr<FTerrainWorld> Town(uint64_t PlotsASide) {
    auto World = std::make_shared<FTerrainWorld>();
    Require(FTerrainWorld::Create({0, 0, 1000, 8192, 8192}, nullptr, *World), "Create");
    BuildTown(*World, 0, PlotsASide * PlotsASide, PlotsASide);
    return World;
}

/// Both sides work on the same eight by eight plots.
FSide Commits(uint64_t PlotsASide) {
    return Timed([World = Town(PlotsASide), PlotsASide](uint64_t Index) {
        FFeature Plate = PlateOnPlot((Index / 8 % 8 + 1) * PlotsASide + Index % 8 + 1, PlotsASide);
        Plate.Height_mm += int32_t(Index % 1000);
        Apply(*World, {{EFeatureOpKind::Replace, Plate}});
    });
}

FSide StepsInTown(uint64_t PlotsASide) {
    const FTerrainGrid Corner{0, 0, 1000, 240, 240};
    return Timed([World = Town(PlotsASide), Path = BrushPath(BrushOf(EBrushKind::Raise, 16, Corner), Corner),
                  Limits = GenerousLimits()](uint64_t Index) {
        FSculptCommand Step = Path[Index % Path.size()];
        Step.Strength_mm *= SignOfLap(Index, Path.size());
        Require(World->ApplyBrush(Step, &Limits), "ApplyBrush");
    });
}

/// Moves a road of 5 km and 101 points to and fro by a metre.
FSide RoadMoves(double Heading) {
    std::vector<FFeaturePoint> Points;
    for (int Index = 0; Index <= 100; ++Index) {
        Points.push_back(
            {int32_t(Index * 50'000 * std::cos(Heading)), int32_t(Index * 50'000 * std::sin(Heading)), 3000});
    }
    FFeature Road{.Id = 1, .CentreX_mm = 100'000, .CentreY_mm = 100'000, .HalfX_mm = 4000, .Kind = EFeatureKind::Path};
    const auto World = Town(0);
    return Timed([=](uint64_t Index) mutable {
        Road.Points = Points.data();
        Road.PointCount = Points.size();
        Road.CentreY_mm = 100'000 + int32_t(Index % 2) * 1000;
        Apply(*World, {{Index == 0 ? EFeatureOpKind::Insert : EFeatureOpKind::Replace, Road}});
    });
}

/// The same composed heights, with and without the features that made them.
template <typename TAsk> FSides WithAndWithoutFeatures(TAsk Ask) {
    const FGroundQuery Built = Town(85)->Query();
    std::vector<int32_t> Heights(size_t{2048} * 2048);
    Built.CopyHeights(0, 0, 2048, 2048, Heights.data());
    std::mt19937 Random(3);
    std::vector<FWorldXY> Places(1 << 16);
    for (FWorldXY& Place : Places) {
        Place = {double(Random() % 2'000'000) / 1000, double(Random() % 2'000'000) / 1000};
    }
    const auto Side = [&](const FGroundQuery& Ground) {
        return Timed([=](uint64_t Index) { Ask(Ground, Places[Index % Places.size()]); });
    };
    return {Side(Built), Side(FGround{{0, 0, 1000, 2047, 2047}, Heights}.MakeWorld()->Query())};
}

const FRows Rows([] {
    AddRow("Commit among 100,000 features", "among 100", 1 / 1.5, [] { return FSides{Commits(317), Commits(10)}; });
    AddRow("Brush step among 100,000 features", "among 100", 1 / 1.5, [] {
        return FSides{StepsInTown(317), StepsInTown(10)};
    });
    AddRow("Brush step in a town, radius 16", "open ground", 0, [] { return FSides{StepsInTown(10), StepsInTown(0)}; });
    AddRow("Move a diagonal 5 km road feature", "along an axis", 0.5, [] {
        return FSides{RoadMoves(std::numbers::pi / 4), RoadMoves(0)};
    });
    AddRow("One height over features", "no features", 0.9, [] {
        return WithAndWithoutFeatures([](const FGroundQuery& Ground, FWorldXY Place) {
            double Height = 0;
            Keep(Ground.HeightAt(Place, Height));
        });
    });
    AddRow("Ray down over features", "no features", 0.9, [] {
        return WithAndWithoutFeatures([](const FGroundQuery& Ground, FWorldXY Place) {
            FGroundHit Hit;
            Keep(Ground.Raycast({Place.X, Place.Y, 25}, {0, 0, -1}, 50, Hit));
        });
    });
});

} // namespace
