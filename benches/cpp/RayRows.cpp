// Rays beside Jolt's, rays on two threads, and how soon a ray sees an edit.
#include "Jolt.h"
#include "QueryScenes.h"
#include "Steps.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <thread>

namespace {

/// Too many for the branch predictor to learn, or for the ground under them to stay in the nearer caches.
constexpr size_t kRays = 65'536;

using FAim = FGroundRay (*)(const FScene&, std::mt19937&);

/// Two places on the map, a kilometre apart.
std::pair<FWorldXY, FWorldXY> AnyKilometre(const FScene& Scene, std::mt19937& Random) {
    for (;;) {
        const FWorldXY From = Scene.AnyPlace(Random);
        const double Angle = std::uniform_real_distribution<double>(0, 2 * std::numbers::pi)(Random);
        const FWorldXY To{From.X + 1000 * std::cos(Angle), From.Y + 1000 * std::sin(Angle)};
        if (std::min(To.X, To.Y) > 0 && std::max(To.X, To.Y) < Scene.SideMetres()) {
            return {From, To};
        }
    }
}

FGroundRay Between(FWorldXYZ From, FWorldXYZ To) {
    const FWorldXYZ Along{To.X - From.X, To.Y - From.Y, To.Z - From.Z};
    return {From, Along, std::hypot(Along.X, Along.Y, Along.Z)};
}

FGroundRay Down(const FScene& Scene, std::mt19937& Random) {
    return {Scene.Above(Scene.AnyPlace(Random), 25), {0, 0, -1}, 50};
}

/// Up to 35 degrees from straight down, which has a short cut of its own.
FGroundRay Slanted(const FScene& Scene, std::mt19937& Random) {
    std::uniform_real_distribution<double> Lean(-0.5, 0.5);
    return {Down(Scene, Random).Origin, {Lean(Random), Lean(Random), -1}, 50};
}

/// From one person's eyes to another's.
FGroundRay SightLine(const FScene& Scene, std::mt19937& Random) {
    const auto [From, To] = AnyKilometre(Scene, Random);
    return Between(Scene.Above(From, 2), Scene.Above(To, 2));
}

/// A sight line that is lifted until it only just clears the ground, so that it runs its whole length.
FGroundRay Graze(const FScene& Scene, std::mt19937& Random) {
    FGroundRay Ray = SightLine(Scene, Random);
    for (FGroundHit Hit; Scene.Query.Raycast(Ray.Origin, Ray.Direction, Ray.MaxDistance, Hit);) {
        Ray.Origin.Z += 2;
    }
    return Ray;
}

std::vector<FGroundRay> RaysOf(const FScene& Scene, FAim Aim) {
    std::mt19937 Random(3);
    std::vector<FGroundRay> Rays(kRays);
    std::ranges::generate(Rays, [&] { return Aim(Scene, Random); });
    return Rays;
}

bool Cast(const FGroundQuery& Query, const FGroundRay& Ray) {
    FGroundHit Hit;
    return Query.Raycast(Ray.Origin, Ray.Direction, Ray.MaxDistance, Hit);
}

void AddRayRows(const char* Name, FAim Aim) {
    AddSceneRows(Name, "Jolt", 2, [Aim](const FScene& Scene) {
        const std::vector<FGroundRay> Rays = RaysOf(Scene, Aim);
        const auto Hits = std::ranges::count_if(Rays, [&](const FGroundRay& Ray) { return Cast(Scene.Query, Ray); });
        size_t JoltHits = 0;
        const FSide Jolt = JoltRays(Scene.Ground, Rays, JoltHits);
        // Jolt's heights are lossy, so a few near misses differ.
        Require(!Jolt || std::abs(double(Hits) - double(JoltHits)) < kRays * 0.02, "Agreeing with Jolt");
        return FSides{Timed([Query = Scene.Query, Rays](uint64_t Index) { Keep(Cast(Query, Rays[Index % kRays])); }),
                      Jolt};
    });
}

void AddThreadRow() {
    AddRow("Ray, 65,536 sight lines on two threads", "one thread", 1.8, [] {
        const auto On = [Rays = RaysOf(PaintedScene(), SightLine)](size_t Threads) {
            return Timed([Rays, Threads](uint64_t) {
                std::vector<std::jthread> Workers;
                Workers.reserve(Threads);
                for (size_t Worker = 0; Worker < Threads; ++Worker) {
                    Workers.emplace_back([&, Worker, Query = PaintedScene().Query] {
                        std::for_each_n(&Rays[kRays / Threads * Worker], kRays / Threads,
                                        [&](const FGroundRay& Ray) { Keep(Cast(Query, Ray)); });
                    });
                }
            });
        };
        return FSides{On(2), On(1)};
    });
}

/// A step, a new snapshot, and a ray into the changed ground.
void AddEditRows(uint32_t Radius) {
    AddSceneRows("Edit made visible, radius " + std::to_string(Radius), "tuned loop + Jolt", Radius < 16 ? 10 : 50,
                 [Radius](const FScene& Scene) {
                     const FTerrainGrid& Grid = Scene.Ground.Grid;
                     std::vector<FSculptCommand> Steps = BrushPath(BrushOf(EBrushKind::Raise, Radius, Grid), Grid);
                     // The second lap digs what the first one raised.
                     for (FSculptCommand Step : std::vector(Steps)) {
                         Step.Strength_mm = -Step.Strength_mm;
                         Steps.push_back(Step);
                     }
                     std::vector<FGroundRay> Rays(Steps.size());
                     std::ranges::transform(Steps, Rays.begin(), [&](const FSculptCommand& Step) {
                         return FGroundRay{
                             Scene.Above({Step.CentreX_mm / 1000.0, Step.CentreY_mm / 1000.0}, 25), {0.1, 0.2, -1}, 50};
                     });
                     const FSide Ours = Timed([World = Scene.Ground.MakeWorld(), Steps, Rays](uint64_t Index) {
                         FSculptCommand Step = Steps[Index & (Steps.size() - 1)];
                         Step.Stroke = uint32_t(Index / 64 + 1);
                         Require(World->ApplyBrush(Step), "ApplyBrush");
                         Keep(Cast(World->Query(), Rays[Index & (Rays.size() - 1)]));
                     });
                     return FSides{Ours, JoltEdits(Scene.Ground, Steps, Rays)};
                 });
}

const FRows Rows([] {
    AddRayRows("Ray, 50 m down", Down);
    AddRayRows("Ray, 50 m slanted", Slanted);
    AddRayRows("Ray, 1 km sight line", SightLine);
    AddRayRows("Ray, 1 km graze", Graze);
    AddThreadRow();
    AddEditRows(4);
    AddEditRows(16);
    AddEditRows(64);
});

} // namespace
