// Sweeps and contacts, beside Jolt's and PhysX's on their heightfields.
#include "Jolt.h"
#include "PhysX.h"
#include "QueryScenes.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

namespace {

constexpr size_t kCasts = 1 << 14;

/// Casts of 5.5 m, down and to one side, from 2.5 m above where the shape would rest. A box is turned at random.
std::vector<FShapeCast> CastsOf(const FScene& Scene, FGroundShape Shape) {
    std::mt19937 Random(5);
    std::uniform_real_distribution<double> Inland(10, Scene.SideMetres() - 10), Angle(0, 6.283);
    std::vector<FShapeCast> Casts;
    while (Casts.size() < kCasts) {
        const double Yaw = Angle(Random), Heading = Angle(Random);
        Shape.Rotation[2] = std::sin(Yaw), Shape.Rotation[3] = std::cos(Yaw);
        FWorldXYZ From = Scene.Above({Inland(Random), Inland(Random)}, 50);
        FGroundHit Rest;
        Require(Scene.Query.Sweep(Shape, From, {0, 0, -1}, 100, Rest), "Sweep");
        From.Z += 2.5 - Rest.Distance;
        Casts.push_back({Shape, {From, {0.4 * std::cos(Heading), 0.4 * std::sin(Heading), -1}, 5.5}});
    }
    return Casts;
}

/// The peers' heights are lossy and Jolt's boxes are rounded, so we agree only to about a centimetre.
void RequireAgreement(const std::vector<FShapeCast>& Casts, const std::vector<double>& Theirs,
                      const std::function<double(const FShapeCast&)>& Ours) {
    size_t Apart = 0;
    for (size_t Index = 0; Index < Theirs.size(); ++Index) {
        Apart += size_t(std::abs(Ours(Casts[Index]) - Theirs[Index]) > 0.03);
    }
    Require(Apart < kCasts / 50, "Agreeing with the peer");
}

template <typename TAsk>
FSides Beside(const std::vector<FShapeCast>& Casts, FSide Peer, const std::vector<double>& Theirs, TAsk Ask) {
    RequireAgreement(Casts, Theirs, Ask);
    return {Timed([Casts, Ask](uint64_t Index) { Keep(Ask(Casts[Index % kCasts])); }), std::move(Peer)};
}

template <auto PeerSweeps> FSides Sweeps(const FScene& Scene, const FGroundShape& Shape) {
    const std::vector<FShapeCast> Casts = CastsOf(Scene, Shape);
    std::vector<double> Theirs;
    const FSide Peer = PeerSweeps(Scene.Ground, Casts, Theirs);
    return Beside(Casts, Peer, Theirs, [Query = Scene.Query](const FShapeCast& Cast) {
        FGroundHit Hit;
        const auto& [From, Way, Most] = Cast.Ray;
        return Query.Sweep(Cast.Shape, From, Way, Most, Hit) ? Hit.Distance : Most;
    });
}

/// Each shape is 5 cm below where it would rest.
FSides Contacts(const FScene& Scene, const FGroundShape& Shape) {
    std::vector<FShapeCast> Casts = CastsOf(Scene, Shape);
    std::ranges::for_each(Casts, [](FShapeCast& Cast) { Cast.Ray.Origin.Z -= 2.55; });
    std::vector<double> Theirs;
    const FSide Jolt = JoltContacts(Scene.Ground, Casts, Theirs);
    return Beside(Casts, Jolt, Theirs, [Query = Scene.Query](const FShapeCast& Cast) {
        FGroundContact Contact;
        return Query.Contact(Cast.Shape, Cast.Ray.Origin, Contact) ? Contact.Depth : 0;
    });
}

const FRows Rows([] {
    const std::pair<std::string, FGroundShape> Shapes[] = {
        {"sphere", GroundSphere(0.5)}, {"capsule", GroundCapsule({0, 0, 0.5}, 0.4)}, {"box", GroundBox({1, 2, 0.5})}};
    const std::tuple<const char*, const char*, decltype(&Contacts)> Jobs[] = {
        {"Sweep, ", "Jolt", Sweeps<JoltSweeps>},
        {"Sweep beside PhysX, ", "PhysX", Sweeps<PhysXSweeps>},
        {"Contact, ", "Jolt", Contacts}};
    for (const auto& [Job, Peer, SetUp] : Jobs) {
        for (const auto& [Name, Shape] : Shapes) {
            for (const FCollisionMap& Map : kCollisionMaps) {
                AddRow(Job + Name + ", " + Map.Name, Peer, 2, [Map, Shape = Shape, SetUp = SetUp] {
                    const std::optional<FScene> Scene = SceneOf(Map);
                    return Scene ? SetUp(*Scene, Shape) : FSides{};
                });
            }
        }
    }
});

} // namespace
